#pragma once

#include <string>

#include "plot/chart.hpp"
#include "plot/look.hpp"

namespace stela::plot {

/// The gnuplot program, data included, that draws the chart into the file `picture`, or if that is
/// empty on standard output. Nothing in the chart's texts can act as a command.
std::string gnuplot_script(const Chart& chart, const Look& look, const std::string& picture = {});

}  // namespace stela::plot
