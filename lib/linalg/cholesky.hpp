#pragma once

#include <span>
#include <vector>

#include "linalg/vector.hpp"

namespace stela {

/// The factor L·Lᵀ of a symmetric positive definite matrix that gains and loses one variable at a
/// time, each at the cost of a solve. Vectors are padded as columns of a Matrix are.
class Cholesky {
 public:
  size_t size() const { return diagonal_.size(); }
  void clear() { diagonal_.clear(); }

  /// Adds a last variable. `coupling`, its entries against the others, is overwritten. The squared
  /// pivot is kept at `least_pivot` or above.
  void append(std::span<double> coupling, double diagonal, double least_pivot);
  void remove(size_t variable);
  /// Overwrites y with (L·Lᵀ)⁻¹y.
  void solve(std::span<double> y) const;
  /// Overwrites y with L⁻¹y.
  void solve_half(std::span<double> y) const;

 private:
  Matrix<double> below_;  // zero on and above the diagonal, so that loops start on whole vectors
  std::vector<double> diagonal_;
};

}  // namespace stela
