// The weighted ℓ₁ norm of one signal: real, non-negative or complex.

#include "model/penalty.hpp"
#include "model/proximal.hpp"

namespace stela {
namespace {

class L1 final : public Penalty {
 public:
  L1(const PenaltyOptions& options, size_t cols, size_t group)
      : Penalty(options, cols, group), domain_(domain_of(group, options.nonneg)) {}

  void shrink(View<double> x, std::span<const double> steps, Strength strength) const override {
    soft_threshold(x.column(0), strength.lambda, steps, weights(), domain_);
  }

  double dual_norm(View<const double> c, View<const double> /*x*/, double /*unit*/) const override {
    return weighted_peak(c.column(0), inverse_weights(), domain_).value;
  }

 private:
  Domain domain_;
};

}  // namespace

std::unique_ptr<Penalty> l1_penalty(const PenaltyOptions& options, size_t cols, size_t group) {
  return std::make_unique<L1>(options, cols, group);
}

}  // namespace stela
