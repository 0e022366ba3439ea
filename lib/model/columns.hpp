#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "linalg/vector.hpp"

namespace stela {

/// A matrix as sparse solvers use it: a few columns at a time, in place. It is safe to share among
/// threads. Complex data is embedded, as in Dictionary.
class Columns {
 public:
  /// The entries of `a` must outlive this.
  Columns(View<const double> a, size_t group);

  size_t rows() const { return rows_; }
  size_t cols() const { return columns_.size(); }
  size_t group() const { return group_; }
  /// ‖aⱼ‖ for each embedded column.
  const Vector<>& norms() const { return norms_; }

  /// out = A·x, skipping the zeros of x.
  void apply(std::span<const double> x, std::span<double> out) const;
  /// out[j] = Aᵀ·in[j].
  void correlate(std::span<const double* const> in, std::span<double* const> out) const;

  /// Writes aᵢ·aⱼ for i in `left` and j in `right` to the top left of `out`. Once callers have
  /// spent as much on such blocks as all of AᵀA would cost, that is computed and kept, if it fits.
  /// The bits are the same either way.
  void gram(std::span<const size_t> left, std::span<const size_t> right, View<double> out) const;
  /// Aᵀaⱼ, from the kept AᵀA or else computed into `scratch`.
  const double* gram_column(size_t col, std::span<double> scratch) const;

 private:
  /// AᵀA, or null while it does not pay. `entries` is what the caller would compute without it.
  const Matrix<double>* kept_gram(size_t entries) const;
  Matrix<double> whole_gram() const;

  size_t rows_;
  size_t group_;
  std::vector<const double*> columns_;
  Vector<> norms_;
  mutable std::atomic<size_t> spent_ = 0;
  mutable std::atomic<bool> claimed_ = false;
  mutable std::atomic<const Matrix<double>*> kept_ = nullptr;
  mutable Matrix<double> gram_;
};

}  // namespace stela
