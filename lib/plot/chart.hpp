#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

/// What a picture shows, free of where its numbers came from and of how it is drawn.
namespace stela::plot {

struct Point {
  double x = 0;
  double y = 0;
  double z = 0;  ///< on a curve, half the length of the error bar; in a cell or pixel, the value
};

/// A `line` is a curve without markers. `pixels` fill a grid, row by row.
enum class Mark { curve, line, dots, reference, stems, cells, pixels };

struct Series {
  std::string label;  ///< series with one label look the same in every panel
  Mark mark = Mark::curve;
  std::vector<Point> points;
};

struct Panel {
  std::string title;
  std::vector<Series> series;
};

struct Tick {
  double position = 0;
  std::string label;
};

struct Range {
  double low = 0;
  double high = 0;

  double span() const { return high - low; }
  bool contains(double value) const { return low <= value && value <= high; }
};

struct Axis {
  std::string label;
  bool log = false;
  std::optional<Range> range = std::nullopt;  ///< absent to fit each panel's data
  std::vector<Tick> ticks = {};               ///< empty for round numbers
  bool named = false;                         ///< its ticks are names, so none may be left out
};

/// The axis for colours with these extreme values, which may be equal.
inline Axis colour_axis(const std::string& label, Range values) {
  const double least_span = std::max(1.0, std::abs(values.low));
  return {label, false, values.span() > 0 ? values : Range{values.low, values.low + least_span}};
}

struct Chart {
  std::string title;
  Axis x;
  Axis y;
  std::optional<Axis> colour;  ///< present in heat maps and images
  bool image = false;          ///< grey, with square pixels, row 0 at the top, and no ticks
  std::vector<Panel> panels;
  size_t omitted = 0;  ///< rows that had no place on the axes
};

}  // namespace stela::plot
