#pragma once

#include <memory>
#include <string>

#include "io/stream/bytes.hpp"
#include "io/writer.hpp"

namespace stela {

/// The array of an .npy file, which messages call `name`. Reads only its header.
Member open_npy(const std::shared_ptr<Bytes>& bytes, const std::string& name);

std::unique_ptr<Writer> make_npy_writer(Output& output);

}  // namespace stela
