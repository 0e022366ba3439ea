#include "solvers/bayes/noise_check.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "linalg/vectors.hpp"

namespace stela {
namespace {

constexpr double kLeastGain = 4;       // in the variance of the noise
constexpr double kLeastNoise = 1e-10;  // over the signal; the search for λ ends about there
constexpr double kMostUsed = 0.75;     // of the measurements
/// Below zero, because the count of choices overstates chance: most of the columns are not free to
/// fit noise.
constexpr double kLeastLogOdds = -3;

double misfit(const Dictionary& dictionary, std::span<const double> b, std::span<const double> x) {
  Matrix<double> coefficients(x.size(), 1);
  Matrix<double> residual(b.size(), 1);
  std::ranges::copy(x, coefficients.column(0).begin());
  std::ranges::copy(b, residual.column(0).begin());
  dictionary.forward<double>().multiply(coefficients, residual, residual, -1);
  return Vectors<double>::dot(residual.column(0), residual.column(0));
}

}  // namespace

std::optional<double> lower_noise(const Dictionary& dictionary, std::span<const double> b,
                                  std::span<const double> estimate,
                                  std::span<const double> witness) {
  const size_t group = dictionary.group();
  const auto rows = static_cast<double>(dictionary.rows());
  const auto cols = static_cast<double>(dictionary.cols());
  const double left = misfit(dictionary, b, witness);
  // A coefficient counts if it explains more than a measurement's share of what is left.
  double used = 0;
  double log_choices = 0;
  for (size_t col = 0; col < dictionary.cols(); ++col) {
    const double size = std::hypot(witness[group * col], group == 2 ? witness[2 * col + 1] : 0);
    if (std::pow(size * dictionary.norms()[col], 2) <= left / rows) continue;
    log_choices += std::log((cols - used) / (used + 1));
    used += 1;
  }
  const double energy = std::inner_product(b.begin(), b.end(), b.begin(), 0.0);
  const double variance = std::max(left / (rows - used), kLeastNoise * energy / rows);
  const double gain = misfit(dictionary, b, estimate) / rows / variance;
  const double log_odds =
      static_cast<double>(group) * (rows - used) / 2 * std::log(gain) - log_choices;
  if (used <= kMostUsed * rows && gain > kLeastGain && log_odds > kLeastLogOdds)
    return std::sqrt(variance);
  return std::nullopt;
}

}  // namespace stela
