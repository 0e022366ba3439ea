#include <doctest/doctest.h>

#include <array>
#include <cmath>

#include "base/random.hpp"
#include "metrics/least_squares.hpp"
#include "metrics/scores.hpp"
#include "metrics/trace.hpp"

using namespace stela;
using doctest::Approx;

namespace {

Array matrix(size_t rows, const std::vector<double>& entries) {
  return Array::borrow({rows, entries.size() / rows}, entries.data()).clone();
}

std::vector<TracePoint> course(const std::vector<double>& objectives) {
  std::vector<TracePoint> points;
  for (const double objective : objectives) points.push_back({{}, {}, objective});
  return points;
}

std::vector<double> objectives(const Trace& trace) {
  std::vector<double> values;
  for (const TracePoint& point : trace.points())
    values.push_back(static_cast<double>(point.objective));
  return values;
}

}  // namespace

TEST_CASE("a zero truth counts in the set's NMSE but has none of its own") {
  const Array x = matrix(2, {1, 0, 0, 0, 0, 10});
  const Array x_hat = matrix(2, {1, 0.1, 0.3, 0, 0, 10.01});
  Scorer scorer({.success_db = -30});
  scorer.add({x_hat.columns(0, 1), x.columns(0, 1), {}, {}});
  scorer.add({x_hat.columns(1, 2), x.columns(1, 2), {}, {}});
  const Scores scores = scorer.scores();
  CHECK(scores.nmse_db == Approx(10 * std::log10(0.1001 / 101)));
  CHECK(scores.nmse_db == Approx(nmse_db(x_hat, x)));
  CHECK(scores.zero_signals == 1);
  CHECK(scores.nmse_db_median == Approx(-40));
  CHECK(scores.nmse_db_worst == Approx(-20));
  CHECK(scores.success_rate == 0.5);
  CHECK(scores.precision == 0.5);
  CHECK(scores.recall == 1);
  CHECK(std::isnan(scores.residual));
}

TEST_CASE("the median is exact, for values that arrive in blocks") {
  Random random(1, Stream::data);
  Median median;
  std::vector<double> all;
  for (const size_t count : {1, 1, 3, 1000, 77}) {
    std::vector<double> block(count);
    for (double& value : block) value = random.below(9) == 0 ? -INFINITY : 3 * random.normal();
    median.add(block);
    all.append_range(block);
    std::ranges::sort(all);
    CHECK(median.value() == (all[(all.size() - 1) / 2] + all[all.size() / 2]) / 2);
  }
}

TEST_CASE("least squares on a support keeps the digits that nearly parallel columns allow") {
  for (const double apart : {1e-1, 2e-3, 1e-7}) {
    const Operator dictionary(matrix(3, {1, 0, 0, 1, apart, 0, 0, 1, 1}));
    std::array<double, 3> x{1, 1, 0};
    refit_on_support(dictionary, std::array{5.0, 3 * apart, 4.0}, x);
    CHECK(x[0] == Approx(2).epsilon(1e-14 / apart));
    CHECK(x[1] == Approx(3).epsilon(1e-14 / apart));
  }
}

TEST_CASE("least squares on a support shares a duplicate column and skips a zero one") {
  const Operator dictionary(matrix(2, {2, 0, 2, 0, 0, 0, 1, 1}));
  std::array<double, 4> x{1, -1, 1, 0};
  refit_on_support(dictionary, std::array<double, 2>{8, 3}, x);
  CHECK(x[0] == Approx(2));
  CHECK(x[1] == Approx(2));
  CHECK(x[2] == 0);
  CHECK(x[3] == 0);
}

TEST_CASE("in a trace, a signal that has stopped keeps its last value") {
  Trace trace;
  trace.add(course({20, 10}));
  trace.add(course({4, 3, 2, 1}));
  trace.add(course({100}));
  CHECK(objectives(trace) == std::vector<double>{124, 113, 112, 111});
  CHECK(objectives(Trace::from_array(trace.to_array())) == objectives(trace));
}
