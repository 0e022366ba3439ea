#pragma once

#include <atomic>
#include <vector>

#include "model/columns.hpp"

namespace stela {

/// The columns of a dense matrix, in place. Once callers have spent as much on Gram entries as all
/// of AᵀA would cost, that is computed and kept, if it fits. The bits are the same either way.
class DenseColumns final : public Columns {
 public:
  /// The entries of `a`, which is embedded, must outlive this.
  DenseColumns(View<const double> a, size_t group);

  const Vector<>& norms() const override { return norms_; }
  void apply(std::span<const double> x, std::span<double> out) const override;
  void correlate(std::span<const double* const> in, std::span<double* const> out) const override;
  void column(size_t col, std::span<double> out) const override;
  void gram(std::span<const size_t> left, std::span<const size_t> right,
            View<double> out) const override;
  const double* gram_column(size_t col, std::span<double> scratch) const override;

 private:
  /// AᵀA, or null while it does not pay. `entries` is what the caller would compute without it.
  const Matrix<double>* kept_gram(size_t entries) const;
  Matrix<double> whole_gram() const;

  std::vector<const double*> columns_;
  Vector<> norms_;
  mutable std::atomic<size_t> spent_ = 0;
  mutable std::atomic<bool> claimed_ = false;
  mutable std::atomic<const Matrix<double>*> kept_ = nullptr;
  mutable Matrix<double> gram_;
};

}  // namespace stela
