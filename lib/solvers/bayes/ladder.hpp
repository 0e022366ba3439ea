#pragma once

#include <array>
#include <span>

#include "solvers/bayes/ladder_pass.hpp"

namespace stela::bayes {

/// The prior as VAMP learns it: zero, and Gaussians whose variances step down by 4 or 2, each with
/// a weight (after Vila and Schniter, 2013). Under --nonneg they are half-Gaussians. Variances are
/// those of one real.
class Ladder {
 public:
  /// Gives `rate` to the rungs from `top` down to those that `noise` hides, with the same energy on
  /// each.
  void start(Coefficient coefficient, double top, double noise, double rate);

  /// Given r = x + Gaussian noise, overwrites `mean` with the posterior mean of x, and takes an EM
  /// step on the weights. `nonzero` gets P(xⱼ ≠ 0) for each real, unless it is empty. All are
  /// padded as Matrix is. Called outside a parallel loop, it shares a long x among the threads.
  template <class T>
  Moments denoise(View<const T> r, double noise, View<T> mean, std::span<T> nonzero);

  /// The share of the coefficients that are not zero.
  double rate() const { return 1 - weights_[0]; }

 private:
  double variance(size_t rung) const;
  void reach_down_to(double noise);
  void learn(std::span<double> counts);

  Coefficient coefficient_;
  double top_ = 0;
  size_t used_ = 0;                       // rungs
  std::array<double, kRungs> weights_{};  // rung 0 is zero
};

}  // namespace stela::bayes
