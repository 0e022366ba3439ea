#include "plot/scale.hpp"

#include <algorithm>
#include <cmath>

#include "base/matrix.hpp"
#include "plot/names.hpp"

namespace stela::plot {
namespace {

constexpr size_t kMostNumberTicks = 10;

bool is_number(const Value& value) { return std::holds_alternative<double>(value); }

}  // namespace

Scale::Scale(const std::set<Value>& values, bool even)
    : even_(even || !std::all_of(values.begin(), values.end(), is_number)) {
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
  const bool plain = std::all_of(positions_.begin(), positions_.end(), [](const auto& entry) {
    return entry.first == Value(entry.second);
  });
  if (plain && !even_) return;

  // Thinned from the top, where an infinity is, so that it keeps its tick.
  const size_t stride = divide_up(positions_.size(), kMostNumberTicks);
  size_t above = positions_.size();
  for (const auto& [value, position] : positions_) {
    if (--above % stride == 0 || !is_number(value)) {
      axis.ticks.push_back({position, value_name(value)});
    }
  }
  if (even_) axis.range = {-0.5, static_cast<double>(positions_.size()) - 0.5};
}

}  // namespace stela::plot
