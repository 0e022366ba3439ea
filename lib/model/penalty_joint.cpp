// The sum of the rows' norms, which gives several signals one support (Yuan and Lin, 2006).

#include "linalg/vectors.hpp"
#include "model/penalty.hpp"
#include "model/proximal.hpp"

namespace stela {
namespace {

using V = Vectors<double>;

class Joint final : public Penalty {
 public:
  Joint(const PenaltyOptions& options, size_t cols, size_t group) : Penalty(options, cols, group) {}

  double norm(View<const double> x) const override {
    return V::dot(group_norms(x, domain(false)), weights()) / static_cast<double>(group());
  }

  // ‖y‖ − ‖x‖ = (y − x)·(y + x) / (‖y‖ + ‖x‖)
  double norm_change(View<const double> x, View<const double> step) const override {
    Matrix<double> y(x);
    V::combine(1, flat(y), 1, flat(step), flat(y));
    Vector<> factors = group_norms(x, domain(false));
    V::combine(1, factors, 1, group_norms(y, domain(false)), factors);
    for (size_t j = 0; j < x.rows; ++j) factors[j] = factors[j] > 0 ? weights()[j] / factors[j] : 0;
    V::combine(1, flat(y), 1, flat(x), flat(y));
    for (size_t col = 0; col < x.cols; ++col) V::multiply(y.column(col), factors, y.column(col));
    return V::dot(flat(y), flat(step));
  }

  void shrink(View<double> x, std::span<const double> steps, Strength strength) const override {
    if (is_nonneg()) {
      for (double& value : flat(x)) value = std::max(value, 0.0);
    }
    Vector<> kept = group_norms(x, domain(false));
    for (size_t j = 0; j < x.rows; ++j) {
      const double threshold = strength.lambda * (steps[j] * weights()[j]);
      kept[j] = kept[j] > threshold ? 1 - threshold / kept[j] : 0;
    }
    for (size_t col = 0; col < x.cols; ++col) V::multiply(x.column(col), kept, x.column(col));
  }

  double dual_norm(View<const double> c, View<const double> /*x*/, double /*unit*/) const override {
    return weighted_peak(group_norms(c, domain(is_nonneg())), inverse_weights(), Domain::real)
        .value;
  }

 private:
  Domain domain(bool nonneg) const { return domain_of(group(), nonneg); }
};

}  // namespace

std::unique_ptr<Penalty> joint_penalty(const PenaltyOptions& options, size_t cols, size_t group) {
  return options.joint > 1 ? std::make_unique<Joint>(options, cols, group) : nullptr;
}

}  // namespace stela
