// Fractions that sum to one, perhaps between bounds. Their ℓ₁ norm is constant, so λ plays no part.

#include <cfloat>
#include <cmath>
#include <format>

#include "base/error.hpp"
#include "model/penalty.hpp"

namespace stela {
namespace {

class Simplex final : public Penalty {
 public:
  Simplex(const PenaltyOptions& options, size_t cols)
      : Penalty(options, cols, 1), is_capped_(options.upper) {
    double most = 0;
    for (size_t j = 0; j < cols; ++j) {
      least_ += bounds(j, 1).lower;
      most += bounds(j, 1).upper;
    }
    const double rounding = static_cast<double>(cols) * DBL_EPSILON;
    if (least_ <= 1 + rounding && most >= 1 - rounding) return;
    throw UsageError(std::format(
        "--simplex needs Σx = 1, but the bounds hold Σx between {:g} and {:g}; widen them", least_,
        most));
  }

  /// yⱼ = clamp(xⱼ − τ·stepsⱼ), whose sum is piecewise linear in τ: Newton's method finds the τ,
  /// and bisection guards it.
  void shrink(View<double> x, std::span<const double> steps, Strength strength) const override {
    const auto at = [&](size_t j, double tau) {
      const auto [lower, upper] = bounds(j, strength.unit);
      return std::clamp(x(j, 0) - tau * steps[j], lower, upper);
    };
    Interval bracket{0, 0};
    for (size_t j = 0; j < x.rows; ++j) {
      if (steps[j] == 0) continue;
      bracket.lower = std::min(bracket.lower, (x(j, 0) - strength.unit) / steps[j]);
      bracket.upper = std::max(bracket.upper, x(j, 0) / steps[j]);
    }
    double tau = 0;
    for (int round = 0; round < 2 * DBL_MANT_DIG; ++round) {
      double excess = -strength.unit;
      double slope = 0;
      for (size_t j = 0; j < x.rows; ++j) {
        const double y = at(j, tau);
        excess += y;
        slope += y == x(j, 0) - tau * steps[j] ? steps[j] : 0;
      }
      if (std::abs(excess) <= kSumRounding * strength.unit) break;
      (excess > 0 ? bracket.lower : bracket.upper) = tau;
      tau += excess / slope;
      if (!(tau > bracket.lower && tau < bracket.upper)) tau = (bracket.lower + bracket.upper) / 2;
    }
    for (size_t j = 0; j < x.rows; ++j) x(j, 0) = at(j, tau);
  }

  double dual_norm(View<const double> /*c*/, View<const double> /*x*/,
                   double /*unit*/) const override {
    return 0;
  }

  /// The gap of Frank and Wolfe, max c·(y − x) over the set. Any multiplier τ of the sum bounds it.
  /// The one taken is the c at which the largest c's have used up the sum.
  double slack(View<const double> c, View<const double> x, double /*s*/,
               Strength strength) const override {
    double tau = std::ranges::max(c.column(0));
    if (is_capped_) {
      std::vector<std::pair<double, size_t>> heap(x.rows);
      for (size_t j = 0; j < x.rows; ++j) heap[j] = {c(j, 0), j};
      std::ranges::make_heap(heap);
      for (double left = 1 - least_; left > 0 && !heap.empty(); heap.pop_back()) {
        std::ranges::pop_heap(heap);
        tau = heap.back().first;
        left -= bounds(heap.back().second, 1).upper - bounds(heap.back().second, 1).lower;
      }
    }
    double sum = 0;
    for (size_t j = 0; j < x.rows; ++j) {
      const auto [lower, upper] = bounds(j, strength.unit);
      sum += (c(j, 0) - tau) * ((c(j, 0) > tau ? upper : lower) - x(j, 0));
    }
    return sum;
  }

  /// A vertex.
  void rest(View<double> x, double unit) const override {
    double left = std::max(0.0, 1 - least_);
    for (size_t j = 0; j < x.rows; ++j) {
      const auto [lower, upper] = bounds(j, 1);
      x(j, 0) = unit * std::min(upper, lower + left);
      left -= std::min(left, upper - lower);
    }
  }

 private:
  static constexpr double kSumRounding = 16 * DBL_EPSILON;
  bool is_capped_;
  double least_ = 0;  // the sum of the lower bounds
};

}  // namespace

std::unique_ptr<Penalty> simplex_penalty(const PenaltyOptions& options, size_t cols,
                                         size_t /*group*/) {
  return options.simplex ? std::make_unique<Simplex>(options, cols) : nullptr;
}

}  // namespace stela
