#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace stela {

/// The decimal number, or infinity, that is the whole of `text`. NaN is not a number.
std::optional<double> to_number(std::string_view text);

/// The parts of `text` between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);

}  // namespace stela
