#pragma once

#include <span>
#include <string_view>

#include "io/text/layout.hpp"

namespace stela {

/// The separator of a table, judged by its first row of numbers; a space stands for any blanks.
char find_separator(std::span<const std::string_view> lines);

/// '.' or ',', judged by the first number of a table that can be read in only one way. Throws an
/// Error if the unusual mark could separate thousands wherever it appears. `text` holds the rows.
char find_decimal_mark(const TextLayout& layout, std::string_view text);

}  // namespace stela
