#include "plot/legend.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/wrap.hpp"
#include "plot/ticks.hpp"

namespace stela::plot {
namespace {

constexpr double kSampleWidth = 6;   // the line and marker before a label, with their gaps
constexpr double kMostBeside = 0.2;  // of the page's width
constexpr double kMostInside = 0.7;  // of the panel's height

/// The heights, as shares of the panel, that the series reaches between two shares of its width.
std::vector<double> heights_within(const Series& series, const Chart& chart, Range x, Range y,
                                   Range window) {
  std::vector<Point> points;
  std::vector<double> heights;
  for (const Point& point : series.points) {
    points.push_back({share(point.x, x, chart.x.log), share(point.y, y, chart.y.log)});
    if (window.contains(points.back().x)) heights.push_back(points.back().y);
  }
  for (const auto& [from, to] : points | std::views::pairwise) {
    for (const double edge : {window.low, window.high}) {
      if (from.x < edge && edge < to.x) {
        heights.push_back(std::lerp(from.y, to.y, (edge - from.x) / (to.x - from.x)));
      }
    }
  }
  return heights;
}

}  // namespace

std::vector<const Series*> distinct_series(const Chart& chart) {
  std::vector<const Series*> distinct;
  for (const Panel& panel : chart.panels) {
    for (const Series& series : panel.series) {
      if (!std::ranges::contains(distinct, series.label, &Series::label))
        distinct.push_back(&series);
    }
  }
  std::ranges::stable_partition(distinct, [](auto* one) { return one->mark != Mark::reference; });
  return distinct;
}

Legend shape_legend(const Chart& chart, const Look& look, double page_width) {
  std::vector<double> widths;
  for (const Series* series : distinct_series(chart)) {
    if (series->label.empty()) continue;
    widths.push_back(kSampleWidth + (look.terminal() ? 2 : 0) + text_width(series->label));
  }
  if (widths.empty() || look.legend == "none") return {};

  Legend legend{look.legend, widths.size()};
  if (legend.place.empty()) {
    legend.place = std::ranges::max(widths) <= kMostBeside * page_width ? "right" : "below";
  }
  if (legend.place == "below" || legend.place == "above") legend.rows = 1;
  for (;; ++legend.rows) {
    legend.columns = widths | std::views::chunk(legend.rows) |
                     std::views::transform([](auto column) { return std::ranges::max(column); }) |
                     std::ranges::to<std::vector>();
    legend.size = {std::ranges::fold_left(legend.columns, 0.0, std::plus()),
                   static_cast<double>(legend.rows) + (look.terminal() ? 1 : 0.3)};
    if (legend.size.width <= page_width || legend.columns.size() == 1) return legend;
  }
}

Range clear_of_legend(const Legend& legend, const Chart& chart, Size panel, Range x, Range y) {
  const double width = (legend.size.width + 1) / panel.width;
  const double height = std::min((legend.size.height + 0.5) / panel.height, kMostInside);
  const Range window = legend.place.ends_with("left") ? Range{0, width} : Range{1 - width, 1};
  const bool top = legend.place.starts_with("top");
  double reach = 0;  // of the data towards the legend's edge of the panel
  for (const Series& series : chart.panels.front().series) {
    for (const double up : heights_within(series, chart, x, y, window)) {
      reach = std::max(reach, top ? up : 1 - up);
    }
  }
  const double stretch = std::max(1.0, reach / (1 - height));
  const auto at = [&](double part) {
    return chart.y.log ? y.low * std::pow(y.high / y.low, part) : y.low + part * y.span();
  };
  return top ? Range{y.low, at(stretch)} : Range{at(1 - stretch), y.high};
}

}  // namespace stela::plot
