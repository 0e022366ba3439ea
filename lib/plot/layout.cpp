#include "plot/layout.hpp"

#include <algorithm>

#include "base/matrix.hpp"

namespace stela::plot {
namespace {

// Room around the axes for ticks, labels and the panel's title.
constexpr size_t kLeft = 11;
constexpr size_t kRight = 2;
constexpr size_t kBelow = 4;
constexpr size_t kAbove = 2;

double fraction(size_t part, size_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

size_t grid_columns(size_t panels) { return panels == 4 ? 2 : std::min<size_t>(panels, 3); }

}  // namespace

Page::Page(size_t panels, size_t legend_width, bool titled, bool terminal)
    : columns_(terminal ? 1 : grid_columns(panels)),
      rows_(divide_up(panels, columns_)),
      panel_width_(terminal ? 62 : (columns_ == 1 ? 80 : 56)),
      panel_height_(columns_ == 1 ? 26 : 22),
      legend_width_(legend_width),
      title_height_(titled ? 2 : 0) {}

size_t Page::width() const { return columns_ * panel_width_ + legend_width_; }

size_t Page::height() const { return rows_ * panel_height_ + title_height_; }

Box Page::panel(size_t index) const {
  const size_t left = index % columns_ * panel_width_;
  const size_t bottom = (rows_ - 1 - index / columns_) * panel_height_;
  return {fraction(left + kLeft, width()), fraction(left + panel_width_ - kRight, width()),
          fraction(bottom + kBelow, height()), fraction(bottom + panel_height_ - kAbove, height())};
}

Box Page::legend() const {
  return {fraction(columns_ * panel_width_, width()), 1, panel(0).bottom, panel(0).top};
}

}  // namespace stela::plot
