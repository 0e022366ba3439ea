// The weighted ℓ₁ norm of one real signal between bounds.

#include <cmath>

#include "model/penalty.hpp"
#include "model/proximal.hpp"

namespace stela {
namespace {

/// The dual point may treat a bound as absent, and scale the correlation down, or pay for the
/// distance to it. Either is sound; the second is the tighter one only for an x that is next to it.
bool is_open(double x, double upper) {
  constexpr double kNextTo = 1e-3;
  return upper > 0 && upper - x > kNextTo * std::abs(x);
}

class Box final : public Penalty {
 public:
  Box(const PenaltyOptions& options, size_t cols) : Penalty(options, cols, 1) {}

  void shrink(View<double> x, std::span<const double> steps, Strength strength) const override {
    soft_threshold(x.column(0), strength.lambda, steps, weights(), Domain::real);
    for (size_t j = 0; j < x.rows; ++j) {
      const auto [lower, upper] = bounds(j, strength.unit);
      x(j, 0) = std::clamp(x(j, 0), lower, upper);
    }
  }

  double dual_norm(View<const double> c, View<const double> x, double unit) const override {
    double peak = 0;
    for (size_t j = 0; j < x.rows; ++j) {
      const auto [lower, upper] = bounds(j, unit);
      if (c(j, 0) > 0 ? is_open(x(j, 0), upper) : is_open(-x(j, 0), -lower)) {
        peak = std::max(peak, std::abs(c(j, 0)) * inverse_weights()[j]);
      }
    }
    return peak;
  }

  /// s·c·y − λw|y| is largest at a kink: at a bound, or as near to zero as they allow.
  double slack(View<const double> c, View<const double> x, double s,
               Strength strength) const override {
    double sum = 0;
    for (size_t j = 0; j < x.rows; ++j) {
      const double penalty = strength.lambda * weights()[j];
      if (penalty == 0) continue;
      const double own = x(j, 0);
      const auto gain = [&](double y) {
        return s * c(j, 0) * (y - own) - penalty * (std::abs(y) - std::abs(own));
      };
      const auto [lower, upper] = bounds(j, strength.unit);
      sum +=
          std::max({0.0, gain(std::clamp(0.0, lower, upper)), is_open(own, upper) ? 0 : gain(upper),
                    is_open(-own, -lower) ? 0 : gain(lower)});
    }
    return sum;
  }
};

}  // namespace

std::unique_ptr<Penalty> box_penalty(const PenaltyOptions& options, size_t cols, size_t /*group*/) {
  return options.lower || options.upper ? std::make_unique<Box>(options, cols) : nullptr;
}

}  // namespace stela
