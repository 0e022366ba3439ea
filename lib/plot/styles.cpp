#include "plot/styles.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>

#include "plot/legend.hpp"
#include "plot/literal.hpp"

namespace stela::plot {
namespace {

// Okabe and Ito's colours. Markers and dashes vary too, so that curves differ in greyscale.
constexpr std::array kColours = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                 "#e69f00", "#56b4e9", "#555555"};
constexpr std::array kMarkers = {6, 2, 9, 4, 11, 12, 7, 5, 1, 3};
constexpr std::array kDashes = {"solid", "(10,5)", "(10,4,2,4)", "(5,4)"};
constexpr double kMarkerPitch = 2.5;  // in characters, at the least
constexpr std::string_view kLetters = "ox*#@%&=abcdefgh";

template <class Choices>
auto cycle(const Choices& choices, size_t index) {
  return choices[index % choices.size()];
}

}  // namespace

Styles::Styles(const Chart& chart, bool terminal)
    : entries_(distinct_series(chart)), terminal_(terminal) {}

size_t Styles::index(const Series& series) const {
  return std::ranges::find(entries_, series.label, &Series::label) - entries_.begin();
}

std::string Styles::pen(const Series& series) const {
  return terminal_ ? "lt 0" : std::format("lc rgb '{}'", cycle(kColours, index(series)));
}

std::string Styles::style(const Series& series) const {
  const size_t at = index(series);
  const std::string line = std::format("{} lw 1.5 dt {}", pen(series), cycle(kDashes, at));
  const std::string marker = terminal_ ? std::format("pt '{}'", cycle(kLetters, at))
                                       : std::format("pt {}", cycle(kMarkers, at));
  switch (series.mark) {
    case Mark::reference:
      return terminal_ ? "lines lt -1" : "lines lc 'black' lw 1.5 dt (2,4)";
    case Mark::line:
      return terminal_ ? "lines lt 1" : "lines " + line;
    case Mark::curve:
      return std::format("linespoints {} {}", line, marker);
    default:
      return std::format("points {} {}", pen(series), marker);
  }
}

std::vector<std::string> Styles::clauses(const Series& series, const std::string& block,
                                         double width) const {
  std::vector<std::string> clauses;
  const auto add = [&](const std::string& how) {
    clauses.push_back(block + " " + how + " notitle");
  };
  if (series.mark == Mark::pixels) {
    add(terminal_ ? "using 1:2:(shade($3)) with labels" : "with image");
  } else if (series.mark == Mark::cells) {
    add(terminal_ ? "using 1:2:(sprintf('%.3g', $3)) with labels"
                  : "using 1:2:(0.5):(0.5):3 with boxxyerror fill solid lc palette");
  } else {
    const bool has_errors = std::ranges::any_of(series.points, [](Point one) { return one.z > 0; });
    if (has_errors && !terminal_ && series.mark != Mark::reference) {
      add("with yerrorbars pt -1 " + pen(series));
    }
    if (series.mark == Mark::stems) add("with impulses " + pen(series));
    const double interval = kMarkerPitch * static_cast<double>(series.points.size()) / width;
    add("with " + style(series) +
        (series.mark == Mark::curve ? std::format(" pi {}", std::ceil(interval)) : ""));
  }
  return clauses;
}

std::vector<std::string> Styles::legend_clauses() const {
  std::vector<std::string> clauses;
  for (const Series* entry : entries_) {
    if (entry->label.empty()) continue;
    clauses.push_back(
        std::format("keyentry with {} title {}", style(*entry), literal(entry->label)));
  }
  return clauses;
}

}  // namespace stela::plot
