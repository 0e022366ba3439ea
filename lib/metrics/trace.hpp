#pragma once

#include <span>
#include <vector>

#include "base/array.hpp"
#include "metrics/nmse.hpp"

namespace stela {

/// Sums over signals after one layer or iteration.
struct TracePoint {
  WideError estimate;
  WideError measurement;
  long double objective = 0;
};

/// How a set of signals approached its result. Signals take different numbers of steps, and one
/// that has stopped keeps its last value.
class Trace {
 public:
  /// Adds the course of one signal, or of another set.
  void add(std::span<const TracePoint> course);
  std::span<const TracePoint> points() const { return points_; }

  /// A column for each step: its number from 1, then the five sums of a TracePoint.
  Array to_array() const;
  /// The inverse. Several such arrays side by side, as joined shards have them, are added up.
  static Trace from_array(const Array& array);

 private:
  std::vector<TracePoint> points_;
};

}  // namespace stela
