#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

/// What a picture shows, free of where its numbers came from and of how it is drawn.
namespace stela::plot {

struct Point {
  double x = 0;
  double y = 0;
  double z = 0;  ///< on a curve, half the length of the error bar; in a heat map, the value
};

enum class Mark { curve, dots, reference, stems, cells };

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

using Range = std::pair<double, double>;

struct Axis {
  std::string label;
  bool log = false;
  std::optional<Range> range = std::nullopt;
  std::vector<Tick> ticks = {};  ///< empty for automatic ones
};

struct Chart {
  std::string title;
  Axis x;
  Axis y;
  std::optional<Axis> colour;  ///< present in a heat map
  std::vector<Panel> panels;
  size_t omitted = 0;  ///< rows that had no place on the axes
};

}  // namespace stela::plot
