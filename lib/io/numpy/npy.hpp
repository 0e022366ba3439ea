#pragma once

#include <memory>
#include <string>

#include "io/stream/bytes.hpp"
#include "io/writer.hpp"

namespace stela {

/// The array of an .npy file, which messages call `name`. Reads only its header.
Member open_npy(const std::shared_ptr<Bytes>& bytes, const std::string& name);

/// The text in an .npy file that holds one string.
std::string read_npy_text(Bytes& bytes);

std::unique_ptr<Writer> make_npy_writer(Output& output);

/// "2×3×4".
std::string shape_text(const std::vector<size_t>& shape);

}  // namespace stela
