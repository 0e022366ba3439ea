#pragma once

#include <span>

#include "linalg/vector.hpp"
#include "solvers/bayes/ladder.hpp"

namespace stela::bayes {

/// What VAMP knows of one signal, apart from its vectors. Sizes count the reals of one column,
/// energies are those of a mean column, and variances those of one real.
struct Beliefs {
  double rows = 0;
  double cols = 0;
  double rank = 0;
  double width = 0;
  double energy = 0;   ///< ‖b‖²
  double outside = 0;  ///< the part of it that A cannot reach
  double power = 0;    ///< of an entry of x, as b suggests it

  Ladder prior;
  double noise = 0;
  double tau1 = 0;
  double tau2 = 0;

  size_t steps = 0;
  Moments moments;  ///< of the last step, over all the columns
  bool noise_is_falling = false;
  bool tau_is_moving = false;
};

/// The state of one signal in EM-VAMP, and all of its arithmetic but the products with U and V.
/// Each half of an iteration hands the other a message: x is r plus Gaussian noise of variance τ.
template <class T>
class VampEstimate {
 public:
  /// From x = 0. It borrows
  /// the singular values s. y = Uᵀb, and `outside` is ‖b − Uy‖².
  void start(Coefficient coefficient, std::span<const T> s, size_t rows, size_t cols,
             View<const double> y, double outside, bool wants_probability);
  /// Right after start(): carries on from where a run with fewer digits has got to.
  void resume(const VampEstimate<float>& rough);

  /// The linear estimate. Given z = Vᵀr₂, which it overwrites, it writes Vᵀ(r₁ − r₂).
  void fit_measurements(View<T> z, View<T> out);
  /// The sparse estimate, given r₁, which it overwrites.
  void apply_prior(View<T> r1);
  /// Leaves x = 0.
  void give_up();

  const Beliefs& beliefs() const { return beliefs_; }
  View<const T> x() const { return x_; }
  View<const T> r2() const { return r2_; }
  std::span<const T> nonzero() const { return nonzero_; }

  bool is_trivial() const { return beliefs_.power == 0; }
  bool has_settled() const;
  /// Its last step was small beside x and, if `closely`, beside the error that it expects.
  bool trembles(bool closely) const;
  /// It knows far less than it did at the start.
  bool has_diverged() const;
  /// The noise of its next r₁ is 40 dB or more above the error of 16-bit products.
  bool hides_rounding() const;
  /// A few entries of x explain b down to the rounding error of T, which may hide the others.
  bool lacks_digits() const;

  /// True if ‖b − Ax‖ ≤ ‖b‖, given z = Vᵀx, which it overwrites.
  bool fits(View<T> z) const;
  /// True if that needs no checking.
  bool surely_fits() const;

 private:
  void to_residual(View<T> z) const;
  double least_variance() const;

  Beliefs beliefs_;
  std::span<const T> s_;
  Matrix<T> y_;
  Matrix<T> x_;
  Matrix<T> r2_;
  Vector<T> nonzero_;
};

}  // namespace stela::bayes
