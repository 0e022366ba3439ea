#include "engine/gradient_check.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>

#include "base/random.hpp"

namespace stela {
namespace {

constexpr size_t kMostEntries = 256;
constexpr size_t kDirections = 2;
// Slopes below this fraction of |function| / |variable| drown in the rounding of a difference.
constexpr double kNegligibleSlope = 1e-3;

double magnitude(std::span<const double> values) {
  const double squares = std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
  return squares > 0 ? std::sqrt(squares / static_cast<double>(values.size())) : 1;
}

GradientCheck compare(const std::function<double()>& function, const CheckedVariable& variable,
                      const std::vector<double>& direction) {
  const std::vector<double> origin(variable.values.begin(), variable.values.end());
  const auto move = [&](double distance) {
    for (size_t i = 0; i < origin.size(); ++i)
      variable.values[i] = origin[i] + distance * direction[i];
  };
  const double scale = magnitude(origin);
  GradientCheck best;
  best.analytic =
      std::inner_product(direction.begin(), direction.end(), variable.gradient.begin(), 0.0);
  best.error = INFINITY;
  // The networks are smooth only piecewise, and a step that crosses a kink or a swap of ranks says
  // nothing. A right derivative agrees with some step; a wrong one agrees with none.
  for (const double step : {1e-6 * scale, 1e-7 * scale, 1e-5 * scale, 1e-8 * scale, 1e-9 * scale}) {
    move(step);
    const double ahead = function();
    move(-step);
    const double numeric = (ahead - function()) / (2 * step);
    const double size = std::max({std::abs(numeric), std::abs(best.analytic),
                                  kNegligibleSlope * std::abs(ahead) / scale, 1e-300});
    if (const double error = std::abs(numeric - best.analytic) / size; error < best.error) {
      best.numeric = numeric;
      best.error = error;
    }
    if (best.error < GradientCheck::kTolerance / 10) break;
  }
  move(0);
  return best;
}

}  // namespace

std::string GradientCheck::describe() const {
  return std::format(
      "{} derivatives checked; the worst, of {}, is {:.6g} against {:.6g} by finite differences "
      "(relative error {:.1e})",
      comparisons, worst, analytic, numeric, error);
}

GradientCheck check_gradient(const std::function<double()>& function,
                             const std::vector<CheckedVariable>& variables) {
  GradientCheck worst;
  size_t comparisons = 0;
  for (const CheckedVariable& variable : variables) {
    const size_t size = variable.values.size();
    const bool by_entry = size <= kMostEntries;
    for (size_t i = 0; i < (by_entry ? size : kDirections); ++i) {
      std::vector<double> direction(size);
      if (by_entry) {
        direction[i] = 1;
      } else {
        Random random(0, Stream::probes, comparisons);
        for (double& entry : direction) entry = random.sign();
      }
      const GradientCheck check = compare(function, variable, direction);
      if (comparisons++ == 0 || check.error > worst.error) {
        worst = check;
        worst.worst =
            by_entry && size > 1 ? std::format("{}[{}]", variable.name, i) : variable.name;
      }
    }
  }
  worst.comparisons = comparisons;
  return worst;
}

}  // namespace stela
