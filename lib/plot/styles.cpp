#include "plot/styles.hpp"

#include <algorithm>
#include <array>
#include <format>

#include "plot/literal.hpp"

namespace stela::plot {
namespace {

// Okabe and Ito's colours. Markers and dashes vary too, so that curves differ in greyscale.
constexpr std::array kColours = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                 "#e69f00", "#56b4e9", "#555555"};
constexpr std::array kMarkers = {6, 2, 9, 4, 11, 12, 7, 5, 1, 3};
constexpr std::array kDashes = {"solid", "(10,4)", "solid", "(10,4,2,4)"};
constexpr size_t kMostMarkers = 20;
constexpr std::string_view kLetters = "ox*#@%&=abcdefgh";

template <class Choices>
auto cycle(const Choices& choices, size_t index) {
  return choices[index % choices.size()];
}

}  // namespace

Styles::Styles(const Chart& chart, bool terminal) : terminal_(terminal) {
  for (const Panel& panel : chart.panels) {
    for (const Series& series : panel.series) {
      if (index(series) == entries_.size()) entries_.push_back(&series);
    }
  }
  std::stable_partition(entries_.begin(), entries_.end(),
                        [](const Series* series) { return series->mark != Mark::reference; });
}

size_t Styles::index(const Series& series) const {
  const auto same = [&](const Series* entry) { return entry->label == series.label; };
  return std::find_if(entries_.begin(), entries_.end(), same) - entries_.begin();
}

std::string Styles::pen(const Series& series) const {
  return terminal_ ? "lt 0" : std::format("lc rgb '{}'", cycle(kColours, index(series)));
}

std::string Styles::style(const Series& series) const {
  if (series.mark == Mark::reference)
    return terminal_ ? "lines lt -1" : "lines lc 'black' lw 1.5 dt (3,4)";
  const size_t at = index(series);
  const std::string marker = terminal_ ? std::format("pt '{}'", cycle(kLetters, at))
                                       : std::format("pt {}", cycle(kMarkers, at));
  if (series.mark != Mark::curve) return std::format("points {} {}", pen(series), marker);
  return std::format("linespoints {} lw 1.5 dt {} {} pi {}", pen(series), cycle(kDashes, at),
                     marker, 1 + series.points.size() / kMostMarkers);
}

std::string Styles::clauses(const Series& series, const std::string& block) const {
  const auto clause = [&](const std::string& how) { return block + " " + how + " notitle, "; };
  if (series.mark == Mark::cells) {
    return clause(terminal_ ? "using 1:2:(sprintf('%.3g', $3)) with labels"
                            : "using 1:2:(0.5):(0.5):3 with boxxyerror fill solid lc palette");
  }
  const bool bars = !terminal_ && series.mark != Mark::reference &&
                    std::any_of(series.points.begin(), series.points.end(),
                                [](Point point) { return point.z > 0; });
  return (bars ? clause("with yerrorbars ps 0 " + pen(series)) : "") +
         (series.mark == Mark::stems ? clause("with impulses " + pen(series)) : "") +
         clause("with " + style(series));
}

std::string Styles::legend_clauses() const {
  std::string clauses;
  for (const Series* entry : entries_) {
    if (entry->label.empty()) continue;
    clauses += std::format("keyentry with {} title {}, ", style(*entry), literal(entry->label));
  }
  return clauses;
}

size_t Styles::legend_width() const {
  constexpr size_t sample_width = 9;
  size_t longest = 0;
  for (const Series* entry : entries_) longest = std::max(longest, entry->label.size());
  return longest == 0 ? 0 : longest + sample_width;
}

}  // namespace stela::plot
