#pragma once

#include <string>

#include "io/stream/output.hpp"
#include "plot/chart.hpp"
#include "plot/script.hpp"

namespace stela::plot {

/// The medium called `to`, else the one that the extension of `path` names, else text.
Medium output_medium(const std::string& path, const std::string& to);

/// Has gnuplot draw the chart, and commits the output.
void draw(const Chart& chart, const Look& look, Output& output);

}  // namespace stela::plot
