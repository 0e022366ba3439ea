#pragma once

#include <span>

#include "solvers/bayes/support_fit.hpp"

namespace stela::bayes {

/// How fast the walk flips each coefficient, in continuous time. If o is the posterior odds of a
/// coefficient being nonzero, given the others, it joins at the rate max(o, c√o) and leaves at that
/// rate over o, which keeps the posterior in balance. The first terms alone take out any
/// coefficient and let its best replacement in, which is a swap (Zanella and Roberts, 2019). The
/// second terms try out unlikely ones, which a move of several needs (Zanella, 2020).
class FlipRates {
 public:
  /// No coefficient leaves a support of `least` or fewer.
  void compute(const SupportFit& fit, const Regression& regression, std::span<const double> ridges,
               size_t least);

  /// The sum of the rates, which may be zero or infinite.
  double total() const { return total_; }
  /// The coefficient at this share of the total, by its first real.
  size_t pick(double share) const;

  /// What the kernels read and write.
  struct Terms {
    // log o = log prior odds + (reals/2)·(M·log(1 + gain) − log volume)
    Vector<float> gains;    // −1 if the flip is barred
    Vector<float> volumes;  // negated in the support
    Vector<float> rates;    // over the largest
    Vector<float> sums;     // of every so many rates, for a quick pick
  };

 private:
  Terms terms_;
  size_t group_ = 1;
  double sum_ = 0;
  double total_ = 0;
};

}  // namespace stela::bayes
