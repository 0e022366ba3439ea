#pragma once

#include <memory>

#include "io/stream/bytes.hpp"
#include "io/writer.hpp"

namespace stela {

/// The variable that holds a bundle's meta.json.
inline constexpr const char* kMatMeta = "meta_json";

/// From the first 128 bytes of a file.
bool is_mat(std::string_view head);

/// Fills in the members and stages of a MATLAB file of any version.
void open_mat(const std::shared_ptr<Bytes>& bytes, Input& input);

/// Writes uncompressed version 5, which MATLAB, Octave and SciPy all read.
std::unique_ptr<Writer> make_mat_writer(Output& output);

}  // namespace stela
