#include "plot/scale.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "plot/names.hpp"

namespace stela::plot {
namespace {

bool is_number(const Value& value) { return std::holds_alternative<double>(value); }

}  // namespace

Scale::Scale(const std::set<Value>& values, bool even)
    : even_(even || !std::ranges::all_of(values, is_number)) {
  if (even_) {
    for (const Value& value : values) {
      positions_.emplace(value, static_cast<double>(positions_.size()));
    }
    return;
  }
  std::vector<double> finite;
  for (const Value& value : values) {
    if (std::isfinite(std::get<double>(value))) finite.push_back(std::get<double>(value));
  }
  if (finite.empty()) finite.push_back(0);
  const double step =
      finite.size() > 1 ? (finite.back() - finite[0]) / static_cast<double>(finite.size() - 1) : 1;
  for (const Value& value : values) {
    positions_[value] = std::clamp(std::get<double>(value), finite[0] - step, finite.back() + step);
  }
}

void Scale::describe(Axis& axis) const {
  const auto is_plain = [](const auto& entry) { return entry.first == Value(entry.second); };
  if (!even_ && std::ranges::all_of(positions_, is_plain)) return;

  for (const auto& [value, position] : positions_)
    axis.ticks.push_back({position, value_name(value)});
  axis.named = !std::ranges::all_of(positions_ | std::views::keys, is_number);
  if (even_) axis.range = {-0.5, static_cast<double>(positions_.size()) - 0.5};
}

}  // namespace stela::plot
