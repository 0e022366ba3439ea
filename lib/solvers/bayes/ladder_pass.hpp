#pragma once

#include <array>
#include <span>

#include "base/matrix.hpp"
#include "solvers/bayes/prior.hpp"

namespace stela::bayes {

/// Enough for a Ladder to span the digits of float64.
inline constexpr size_t kRungs = 96;

/// Sums of posterior expectations over the reals of x.
struct Moments {
  double variance = 0;
  double size = 0;    ///< ‖mean‖²
  double change = 0;  ///< ‖mean − what it replaced‖²
};

/// One pass over some rows of r. For a row of energy e, a rung has the weight 2^(level − slope·e).
template <class T>
struct LadderPass {
  struct Rung {
    T level;
    T slope;
    T keep;  ///< its posterior mean over r
    T loss;  ///< 1 − keep
  };
  std::span<const Rung> rungs;
  Coefficient coefficient;
  double noise;
  View<const T> r;
  View<T> mean;
  T* nonzero;
};

struct LadderSums {
  Moments moments;
  std::array<double, kRungs> counts;
};

/// Writes the posterior means, and the probabilities unless `nonzero` is null.
template <class T>
void climb(const LadderPass<T>& pass, LadderSums& sums);

}  // namespace stela::bayes
