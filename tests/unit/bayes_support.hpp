#pragma once

#include <numbers>

#include "metrics/least_squares.hpp"
#include "solver_support.hpp"

namespace stela::test {

inline double true_support_db(const Array& a, const Examples& data) {
  const Array x = data.x.clone();
  const Operator given(a);
  for (size_t i = 0; i < x.cols(); ++i)
    refit_on_support(given, data.b.reals<double>().column(i), x.reals<double>().column(i));
  return nmse_db(x, data.x);
}

/// Gaussian columns, each of which has this correlation with the one before.
inline Array correlated(size_t rows, size_t cols, double correlation, bool complex = false) {
  const Array a = make_dictionary({.rows = rows, .cols = cols, .complex = complex});
  const View<double> columns = a.reals<double>();
  const double own = std::sqrt(1 - correlation * correlation);
  for (size_t col = 1; col < cols; ++col) {
    for (size_t row = 0; row < columns.rows; ++row)
      columns(row, col) = correlation * columns(row, col - 1) + own * columns(row, col);
  }
  return a;
}

}  // namespace stela::test
