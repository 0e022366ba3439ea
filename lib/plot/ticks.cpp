#include "plot/ticks.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <ranges>

#include "base/error.hpp"
#include "base/wrap.hpp"

namespace stela::plot {
namespace {

constexpr size_t kMostTicks = 11;
constexpr double kGapAcross = 1.2;  // between labels, in characters
constexpr double kPitchUp = 1.2;    // of labels, in lines
constexpr double kMargin = 0.04;    // of the data's range on each side, so that no marker is cut
constexpr double kRounding = 1e-9;  // of a step: a tick this near the end counts as inside

Tick number_tick(double value) { return {value, std::format("{:.10g}", value + 0.0)}; }

Range around(Range data, bool log) {
  if (log) {
    const Range exponents = around({std::log10(data.low), std::log10(data.high)}, false);
    return {std::pow(10, exponents.low), std::pow(10, exponents.high)};
  }
  const double size = std::abs(data.high);
  const double margin =
      data.span() > kRounding * size ? kMargin * data.span() : (size > 0 ? kMargin * size : 1);
  return {data.low - margin, data.high + margin};
}

std::vector<double> multiples(double step, Range range) {
  const double first = std::ceil(range.low / step - kRounding);
  const double count = std::floor(range.high / step + kRounding) - first + 1;
  std::vector<double> values;
  for (int i = 0; i < count; ++i) values.push_back((first + i) * step);
  return values;
}

/// Choice 0, 1, 2, ... is the step 1, 2, 5, 10, ... times a power of ten well below the range.
Ruler linear_ruler(Range range, int choice, bool whole) {
  constexpr std::array mantissas{1, 2, 5};
  const int decade = static_cast<int>(std::floor(std::log10(range.span()))) - 1 + choice / 3;
  Ruler ruler{range, {}, std::max(mantissas[choice % 3] * std::pow(10, decade), whole ? 1.0 : 0)};
  for (const double value : multiples(ruler.step, range)) ruler.ticks.push_back(number_tick(value));
  return ruler;
}

/// Choice 0 is 1, 2 and 5 in each decade, and choice k every k-th power of ten.
Ruler log_ruler(Range range, int choice) {
  Ruler ruler{range, {}};
  const Range exponents{std::floor(std::log10(range.low)), std::log10(range.high)};
  for (const double exponent : multiples(std::max(choice, 1), exponents)) {
    for (const int mantissa : {1, 2, 5}) {
      const double value = mantissa * std::pow(10, exponent);
      if ((choice == 0 || mantissa == 1) && range.contains(value)) {
        ruler.ticks.push_back(number_tick(value));
      }
    }
  }
  return ruler;
}

/// Every (choice + 1)-th of the axis's own, from the top, where an infinity keeps its tick.
Ruler thinned_ruler(const Axis& axis, Range range, int choice) {
  const auto inside = [&](const Tick& tick) { return range.contains(tick.position); };
  auto ticks = axis.ticks | std::views::reverse | std::views::filter(inside) |
               std::views::stride(choice + 1) | std::ranges::to<std::vector>();
  std::ranges::reverse(ticks);
  return {range, ticks};
}

bool stay_apart(const Ruler& ruler, bool log, Direction direction, double length) {
  for (const auto& [one, next] : ruler.ticks | std::views::pairwise) {
    const double gap =
        share(next.position, ruler.range, log) - share(one.position, ruler.range, log);
    const double across = (text_width(one.label) + text_width(next.label)) / 2 + kGapAcross;
    if (gap * length < (direction == Direction::up ? kPitchUp : across)) return false;
  }
  return ruler.ticks.size() <= kMostTicks;
}

}  // namespace

double Ruler::label_width() const {
  double widest = 0;
  for (const Tick& tick : ticks) widest = std::max(widest, text_width(tick.label));
  return widest;
}

double share(double value, Range range, bool log) {
  return log ? std::log(value / range.low) / std::log(range.high / range.low)
             : (value - range.low) / range.span();
}

Ruler fit_ruler(const Axis& axis, Range data, Direction direction, double length, bool whole) {
  const Range range = axis.range.value_or(around(data, axis.log));
  if (!std::isfinite(range.span())) throw Error("the values are too far apart to draw");
  if (axis.named) return thinned_ruler(axis, range, 0);
  const bool spans_decades = axis.log && log_ruler(range, 0).ticks.size() > 1;
  for (int choice = 0;; ++choice) {
    Ruler ruler = !axis.ticks.empty() ? thinned_ruler(axis, range, choice)
                  : spans_decades     ? log_ruler(range, choice)
                                      : linear_ruler(range, choice, whole);
    if (axis.log) ruler.step = 0;
    if (!stay_apart(ruler, axis.log, direction, length)) continue;
    if (ruler.ticks.size() > 1 || ruler.step == 0 || axis.range || data.span() == 0) return ruler;
    // One tick gives no scale, so the axis grows to the next ones.
    const Range wider{std::floor(range.low / ruler.step) * ruler.step,
                      std::ceil(range.high / ruler.step) * ruler.step};
    return fit_ruler({"", false, wider}, data, direction, length, whole);
  }
}

}  // namespace stela::plot
