#include "metrics/trace.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.hpp"

namespace stela {
namespace {

constexpr size_t kRows = 6;

}  // namespace

void Trace::add(std::span<const TracePoint> course) {
  if (course.empty()) return;
  const TracePoint settled = points_.empty() ? TracePoint() : points_.back();
  points_.resize(std::max(points_.size(), course.size()), settled);
  for (size_t step = 0; step < points_.size(); ++step) {
    const TracePoint& point = course[std::min(step, course.size() - 1)];
    points_[step].estimate += point.estimate;
    points_[step].measurement += point.measurement;
    points_[step].objective += point.objective;
  }
}

Array Trace::to_array() const {
  Array array(Layout{kRows, points_.size()});
  for (size_t step = 0; step < points_.size(); ++step) {
    const auto& [estimate, measurement, objective] = points_[step];
    const std::array<long double, kRows> column{static_cast<long double>(step + 1),
                                                estimate.error,
                                                estimate.truth,
                                                measurement.error,
                                                measurement.truth,
                                                objective};
    std::copy(column.begin(), column.end(), array.reals<double>().column(step).begin());
  }
  return array;
}

Trace Trace::from_array(const Array& array) {
  if (array.layout() != Layout{kRows, array.cols()}) {
    throw Error("the array called trace was not written by stela solve --trace");
  }
  Trace total;
  std::vector<TracePoint> course;
  for (size_t col = 0; col < array.cols(); ++col) {
    const std::span<double> column = array.reals<double>().column(col);
    if (column[0] == 1) total.add(std::exchange(course, {}));
    course.push_back({{column[1], column[2]}, {column[3], column[4]}, column[5]});
  }
  total.add(course);
  return total;
}

}  // namespace stela
