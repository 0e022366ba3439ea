#include "training/modes.hpp"

#include <cfloat>
#include <cmath>
#include <numeric>

#include "base/random.hpp"
#include "linalg/factor.hpp"
#include "networks/parameters.hpp"

namespace stela {
namespace {

constexpr size_t kMostEntries = 1 << 22;
/// A coefficient 50 dB below the mean of its signal counts as zero.
constexpr double kFloor = 1e-5;
constexpr size_t kRounds = 12;

/// Each signal's have a mean of zero, and then each coefficient's have that and unit norm.
Array standard_log_sizes(const Array& x, std::span<const double> scales) {
  const Array logs(Layout{x.rows(), x.cols()});
  const View<double> out = logs.reals<double>();
  const Array given = x.as(Precision::f64, x.complex());
  const size_t group = x.layout().group();
  const auto mean = [](std::span<const double> all) {
    return std::reduce(all.begin(), all.end()) / static_cast<double>(all.size());
  };
  for (size_t col = 0; col < out.cols; ++col) {
    const std::span own = out.column(col);
    std::ranges::fill(own, 0);
    for (size_t i = 0; i < own.size() * group; ++i)
      own[i / group] += std::pow(given.reals<double>()(i, col) * scales[i / group], 2);
    const double floor = kFloor * mean(own) + DBL_MIN;
    for (double& size : own) size = std::log1p(size / floor);
    const double level = mean(own);
    for (double& size : own) size -= level;
  }
  const Array by_coefficient = logs.transposed();
  for (size_t j = 0; j < out.rows; ++j) {
    const std::span own = by_coefficient.reals<double>().column(j);
    const double level = mean(own);
    for (double& size : own) size -= level;
    const double norm = std::sqrt(std::inner_product(own.begin(), own.end(), own.begin(), 0.0));
    for (double& size : own) size = norm > 0 ? size / norm : 0;
  }
  return by_coefficient;
}

}  // namespace

std::vector<double> modes_of_sizes(const Array& x, std::span<const double> scales) {
  const size_t signals = std::min(x.cols(), kMostEntries / x.rows());
  if (signals <= kModes || x.rows() <= kModes) return {};
  const Array sizes = standard_log_sizes(x.columns(0, signals), scales);
  const Array transposed = sizes.transposed();

  // Subspace iteration, whose values tend to the eigenvalues of the correlations.
  Factors found{Array(Layout{x.rows(), kModes}), {}, {}};
  Random random(0, Stream::probes);
  for (double& entry : numbers(found.u)) entry = random.normal();
  for (size_t round = 0; round < kRounds && found.u.cols() > 0; ++round)
    found = singular_factors(product(transposed, product(sizes, found.u)), DBL_EPSILON);

  // Independent sizes give none much above this (Marchenko and Pastur, 1967).
  const double chance =
      1.25 *
      std::pow(1 + std::sqrt(static_cast<double>(x.rows()) / static_cast<double>(signals)), 2);
  const auto real = static_cast<size_t>(
      std::ranges::count_if(found.values, [=](double value) { return value > chance; }));
  if (real == 0) return {};
  std::vector<double> modes(std::from_range, numbers(found.u.columns(0, real)));
  modes.resize(kModes * x.rows());
  return modes;
}

}  // namespace stela
