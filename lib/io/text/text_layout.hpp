#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace stela {

/// Where the numbers of a text table are.
struct TextLayout {
  std::span<std::string_view> rows;  ///< without titles and the header
  char separator = ',';
  char decimal_mark = '.';
  size_t width = 0;            ///< cells in a row
  std::vector<size_t> labels;  ///< the columns that are not part of the matrix, ascending
};

/// Throws an Error if the `lines` of `text` have no numbers, or can be laid out in two ways.
TextLayout find_layout(std::string_view text, std::span<std::string_view> lines);

}  // namespace stela
