#include "solvers/lasso/safe_scale.hpp"

#include <cfloat>
#include <cmath>

namespace stela::lasso {
namespace {

/// Norms within 2^±200 leave room for their fourth powers.
constexpr int kSafeExponent = 200;

/// The power of two that brings the largest and the least norm equally near to one, or 1.
double safe_factor(const Operator& a) {
  const auto is_safe = [](double norm) {
    return norm > 0 && std::abs(std::logb(norm)) < kSafeExponent;
  };
  if (std::ranges::all_of(a.columns().norms(), is_safe)) return 1;  // saves a pass over A
  double least = DBL_MAX;
  double most = 0;
  for (const double norm : a.norms()) {
    if (norm > 0) least = std::min(least, norm);
    most = std::clamp(norm, most, DBL_MAX);
  }
  if (most == 0 || (is_safe(least) && is_safe(most))) return 1;
  return std::ldexp(1, std::min(-(std::ilogb(least) + std::ilogb(most)) / 2, DBL_MAX_EXP - 1));
}

class Rescaled final : public Method {
 public:
  Rescaled(std::unique_ptr<Method> inner, double factor)
      : inner_(std::move(inner)), factor_(factor) {}

  void solve(const Batch& batch, const Array& x_hat, std::span<Outcome> outcomes) const override {
    Batch scaled = batch;
    scaled.b = scale_columns(batch.b.as(Precision::f64, batch.b.complex()),
                             std::vector(batch.b.cols(), factor_));
    inner_->solve(scaled, x_hat, outcomes);
    for (Outcome& outcome : outcomes) outcome.lambda = outcome.lambda / factor_ / factor_;
  }

 private:
  std::unique_ptr<Method> inner_;
  double factor_;
};

}  // namespace

std::unique_ptr<Method> at_safe_scale(const Operator& a, const SolverOptions& options,
                                      const MakeMethod& make) {
  const double factor = safe_factor(a);
  if (factor == 1) return make(a, options);
  SolverOptions scaled = options;
  for (double& lambda : scaled.lambda) lambda = lambda * factor * factor;
  if (scaled.ridge) *scaled.ridge = *scaled.ridge * factor * factor;
  if (scaled.noise) *scaled.noise *= factor;
  return std::make_unique<Rescaled>(make(a.scaled(factor), scaled), factor);
}

}  // namespace stela::lasso
