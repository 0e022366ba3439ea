#pragma once

#include <string_view>

#include "io/reader.hpp"

namespace stela {

/// A MatrixMarket array, or a coordinate list, which stays sparse. The Reader is called `name`.
Reader parse_matrix_market(std::string_view text, const std::string& name);

}  // namespace stela
