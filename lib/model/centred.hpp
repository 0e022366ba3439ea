#pragma once

#include "model/operator.hpp"

// What is left of b = Ax + c + noise once the intercept c is eliminated.
namespace stela {

enum class Centring {
  /// Each column less its mean. The rows still stand for the measurements, but they sum to zero.
  all_rows,
  /// The same rotated to one row fewer, in which white noise stays white: the degree of freedom
  /// that c takes is gone.
  independent_rows,
};

/// A column that is constant but for rounding becomes exactly zero.
Operator centred(const Operator& a, Centring centring);
/// In float64.
Array centred(const Array& b, Centring centring);

/// The standard deviation of each column of A about its mean, as one column.
Array deviations(const Operator& a);

/// The mean of each column of b − Ax, as one row of x's type.
Array intercepts(const Operator& a, const Array& b, const Array& x);

}  // namespace stela
