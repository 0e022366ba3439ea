#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plot/chart.hpp"
#include "plot/legend.hpp"
#include "plot/look.hpp"
#include "plot/ticks.hpp"

// Where everything goes. A page is measured in characters across and lines up, from its lower left
// corner, so that one layout serves the terminal and every size of picture and font.
namespace stela::plot {

struct Box {
  Range x;
  Range y;
};

/// One line of text, centred on a spot.
struct Caption {
  std::string text;
  double x = 0;
  double y = 0;
  bool upright = false;
};

/// The area inside a pair of axes.
struct Frame {
  Box box;
  Ruler x = {};
  Ruler y = {};
};

struct Page {
  Size size;
  std::vector<Frame> frames;  ///< one for each panel
  bool slanted = false;       ///< the names under the x axis
  std::vector<Caption> captions;
  Legend legend;
  Point legend_corner;  ///< its upper left one
  std::optional<Frame> colour_bar;
};

/// A character's width and a line's height, in inches.
Size cell_inches(const Look& look);

/// Throws an Error if the look's size is too small for the chart.
Page lay_out(const Chart& chart, const Look& look);

}  // namespace stela::plot
