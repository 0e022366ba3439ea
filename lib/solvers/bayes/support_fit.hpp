#pragma once

#include <span>
#include <vector>

#include "solvers/bayes/regression.hpp"

namespace stela::bayes {

/// Ridge regression on a support S, which gains or loses a coefficient in O(N·|S|). With D the
/// diagonal of `ridges`, C = (A_SᵀA_S + D)⁻¹ is the covariance of x over the variance of the noise.
/// Indices count reals, and a coefficient goes by its first.
struct SupportFit {
  /// Below this, uⱼ + Dⱼ is rounding error: the column cannot be told from those of the support.
  static constexpr double kLeastPivot = 1e-13;

  /// Starts again from the empty support, and adds these coefficients.
  void refit(Regression& regression, std::span<const size_t> coefficients,
             std::span<const double> ridges);
  /// Becomes `from`, keeping its storage.
  void assign(const SupportFit& from);
  /// Adds the coefficient, or removes it if it is in the support.
  void flip(Regression& regression, size_t coefficient, std::span<const double> ridges);
  /// Of so many rows of x.
  double energy(size_t first, size_t rows) const {
    double sum = 0;
    for (size_t col = 0; col < x.cols(); ++col) {
      for (size_t row = first; row < first + rows; ++row) sum += x(row, col) * x(row, col);
    }
    return sum;
  }
  /// True if the flips since refit() have lost half of the digits.
  bool is_worn() const { return least_pivot < 1e-8 || rest < 1e-8 * largest_rest; }

  std::vector<size_t> support;
  // These three have a row for each entry of `support`, and zeros below.
  Matrix<double> root;  ///< C = root·rootᵀ, which loses half as many digits as C itself would
  Matrix<double> x;
  Vector<> spreads;  ///< the diagonal of C

  Matrix<double> pulls;  ///< Aᵀ(b − Ax)
  Vector<> unexplained;  ///< uⱼ = 1 − aⱼᵀA_S·C·A_Sᵀaⱼ; hugely negative for a zero column
  double rest = 0;       ///< ‖b − Ax‖² + xᵀDx
  double log_det = 0;    ///< log det(I + D⁻¹A_SᵀA_S)

  double least_pivot = 1;
  double largest_rest = 0;

  // Scratch.
  Vector<> mix;
  Vector<> direction;
  std::vector<double> steps;
  std::vector<const double*> grams;
};

}  // namespace stela::bayes
