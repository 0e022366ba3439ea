#pragma once

#include <optional>
#include <string>

namespace stela::plot {

enum class Medium { text, svg, png, pdf };

struct Size {
  double width = 0;
  double height = 0;
};

/// How a chart is put on the page, named after the options of `stela plot`.
struct Look {
  Medium medium = Medium::text;
  std::optional<Size> inches;  ///< absent for a page that grows with the panels
  double font_size = 10;       ///< in points
  /// right, below, above, none, or a corner such as top-left; empty for right if there is room.
  std::string legend;

  bool terminal() const { return medium == Medium::text; }
};

}  // namespace stela::plot
