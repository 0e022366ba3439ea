#pragma once

#include <string>

#include "plot/chart.hpp"

namespace stela::plot {

enum class Medium { text, svg, png, pdf };

/// The gnuplot program, data included, that draws the chart on standard output. Nothing in the
/// chart's texts can act as a command.
std::string gnuplot_script(const Chart& chart, Medium medium);

}  // namespace stela::plot
