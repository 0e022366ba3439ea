#pragma once

#include <cmath>
#include <cstddef>

// The prior that both engines share. On unit columns, each coefficient is zero, at a rate that is
// not known, or else Gaussian with a variance of its own, which may be of any size.
namespace stela::bayes {

using std::size_t;

/// What is zero or not as a whole: a row of x, across the signals that share a support.
struct Coefficient {
  size_t group = 1;  ///< reals in an entry
  size_t width = 1;  ///< entries in the row
  bool nonneg = false;

  double reals() const { return static_cast<double>(group * width); }

  /// The least variance, over that of the noise, that is not taken for zero. Below it a dense x and
  /// more noise explain b equally well. The energy of a row is known to 1/√width of itself.
  double least_variance() const { return 4 / std::sqrt(static_cast<double>(width)); }
};

}  // namespace stela::bayes
