#pragma once

#include <vector>

#include "plot/chart.hpp"

namespace stela::plot {

enum class Direction { across, up };

/// An axis as one panel shows it.
struct Ruler {
  Range range;
  std::vector<Tick> ticks;
  double step = 0;  ///< between the ticks, if they are all its multiples

  /// Of the longest label, in characters.
  double label_width() const;
};

/// The axis's own range, or one around `data`, with ticks whose labels stay apart over `length`
/// characters across or lines up. `whole` keeps the ticks on whole numbers.
Ruler fit_ruler(const Axis& axis, Range data, Direction direction, double length,
                bool whole = false);

/// Where the value lies in the range: 0 at its low end and 1 at its high one.
double share(double value, Range range, bool log);

}  // namespace stela::plot
