#pragma once

#include <string_view>

#include "base/array.hpp"

namespace stela {

/// A MatrixMarket array or coordinate list, as a dense matrix.
Array parse_matrix_market(std::string_view text);

}  // namespace stela
