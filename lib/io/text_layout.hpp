#pragma once

#include <string_view>
#include <vector>

namespace stela {

/// Where the numbers of a text table are.
struct TextLayout {
  std::vector<std::string_view> rows;  ///< without titles and the header
  char separator = ',';
  char decimal_mark = '.';
  bool indexed = false;  ///< whether each row opens with a label
  size_t width = 0;      ///< cells in a row, with that label
};

/// Throws an Error if the text has no numbers, or can be laid out in two ways.
TextLayout find_layout(std::string_view text);

}  // namespace stela
