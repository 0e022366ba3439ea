#pragma once

#include <string_view>

#include "io/stream/bytes.hpp"

namespace stela {

enum class MatVersion { other, v5, v73 };

/// From the first 128 bytes of a file.
MatVersion mat_version(std::string_view head);

/// The 32-bit word at that index.
size_t mat_word(std::string_view bytes, size_t index, bool big_endian);

/// Checks that the variables of a v5 file fill it exactly and have as many numbers as their shapes
/// say, and returns how many there are. matio checks neither, and would make numbers up.
size_t count_mat_variables(Bytes& bytes);

}  // namespace stela
