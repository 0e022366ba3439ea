#pragma once

#include <string>
#include <vector>

#include "plot/chart.hpp"
#include "plot/look.hpp"

namespace stela::plot {

/// The first series with each label, references last. A series' place here gives its style.
std::vector<const Series*> distinct_series(const Chart& chart);

/// The legend's place and shape, in characters across and lines up.
struct Legend {
  std::string place = "none";
  size_t rows = 1;
  std::vector<double> columns = {};  ///< the width of each; entries fill one after the other
  Size size = {};

  /// Whether it lies in a corner of the first panel.
  bool inside() const { return place.contains('-'); }
};

/// The legend for a page of that width.
Legend shape_legend(const Chart& chart, const Look& look, double page_width);

/// The range of y that leaves the legend's corner of the panel, which has that size, free of data.
Range clear_of_legend(const Legend& legend, const Chart& chart, Size panel, Range x, Range y);

}  // namespace stela::plot
