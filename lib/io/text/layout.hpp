#pragma once

#include <algorithm>
#include <string>

#include "io/text/labels.hpp"

namespace stela {

/// Where the numbers of a text table are.
struct TextLayout {
  Grid grid;  ///< without titles and the header
  char decimal_mark = '.';
  size_t width = 0;            ///< cells in a row
  Cells header;                ///< as wide as a row, or empty
  std::vector<size_t> labels;  ///< the columns that are not part of the matrix, ascending

  bool is_label(size_t col) const { return std::ranges::binary_search(labels, col); }
  /// Empty if the column has none.
  std::string heading(size_t col) const;
};

/// Throws an Error if the `lines` of `text` have no numbers, or can be laid out in two ways. With a
/// `target`, the header is the line that has that heading, and its column holds numbers.
TextLayout find_layout(std::string_view text, std::span<std::string_view> lines,
                       std::string_view target = {});

}  // namespace stela
