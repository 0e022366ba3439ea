#pragma once

#include "io/text/labels.hpp"

namespace stela {

/// What lies above the numbers of a text table.
struct Header {
  size_t lines = 0;  ///< of titles and headings
  Cells cells;       ///< the last line of headings; empty if there is none
  std::string_view line;
};

/// With a `target`, the header is the line that has that heading. Throws an Error if there is no
/// such line, if there are no numbers, or if a line could be a header or data. `text` holds `grid`.
Header find_header(std::string_view text, const Grid& grid, std::string_view target);

}  // namespace stela
