#pragma once

#include <map>
#include <set>
#include <vector>

#include "base/record.hpp"
#include "plot/chart.hpp"

namespace stela::plot {

/// Places the values of a column along an axis. Numbers stand for themselves, and an infinity
/// lies one step beyond the others. Text, and anything that must be `even`, goes to 0, 1, 2, ...
class Scale {
 public:
  Scale(const std::set<Value>& values, bool even);

  double position(const Value& value) const { return positions_.at(value); }
  bool even() const { return even_; }
  /// Sets the axis's ticks and range, unless positions are the values themselves.
  void describe(Axis& axis) const;

 private:
  std::map<Value, double> positions_;
  bool even_;
};

}  // namespace stela::plot
