#pragma once

#include <cstddef>

namespace stela::plot {

/// Fractions of the page, from its lower left corner.
struct Box {
  double left = 0;
  double right = 0;
  double bottom = 0;
  double top = 0;
};

/// A grid of panels with a legend at its right. It is measured in characters, so that one layout
/// serves the terminal and the picture formats.
class Page {
 public:
  Page(std::size_t panels, std::size_t legend_width, bool titled, bool terminal);

  std::size_t width() const;
  std::size_t height() const;
  /// The area inside a panel's axes.
  Box panel(std::size_t index) const;
  Box legend() const;

 private:
  std::size_t columns_;
  std::size_t rows_;
  std::size_t panel_width_;
  std::size_t panel_height_;
  std::size_t legend_width_;
  std::size_t title_height_;
};

}  // namespace stela::plot
