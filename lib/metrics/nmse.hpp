#pragma once

#include <vector>

#include "base/array.hpp"

namespace stela {

/// 10·log10(ratio).
double decibels(double ratio);

/// ‖x̂−x‖² and ‖x‖², of one signal or summed over several.
template <class Real>
struct Squares {
  Real error = 0;
  Real truth = 0;

  Squares& operator+=(const Squares& other) {
    error += other.error;
    truth += other.truth;
    return *this;
  }
  double nmse_db() const { return decibels(static_cast<double>(error / truth)); }
};
using SquaredError = Squares<double>;
/// For data in the user's units, whose squares may be beyond the range of a double.
using WideError = Squares<long double>;

/// One signal, as reals. Either may be float or double.
template <class Estimate, class Truth>
SquaredError squared_error(std::span<const Estimate> x_hat, std::span<const Truth> x);

/// Each column. The arrays have one shape and are both real or both complex, in any precision.
std::vector<SquaredError> squared_errors(const Array& x_hat, const Array& x);

/// 10·log10(Σ‖x̂−x‖² / Σ‖x‖²) over the columns.
double nmse_db(const Array& x_hat, const Array& x);

}  // namespace stela
