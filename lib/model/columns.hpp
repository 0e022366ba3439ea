#pragma once

#include <span>

#include "linalg/vector.hpp"

namespace stela {

/// An operator as sparse solvers use it: a few columns at a time, in float64, with no packed copy.
/// It is safe to share among threads. Sizes and indices count reals, and vectors are padded as
/// columns of a Matrix are.
class Columns {
 public:
  virtual ~Columns() = default;

  size_t rows() const { return rows_; }
  size_t cols() const { return cols_; }
  size_t group() const { return group_; }
  /// ‖aⱼ‖ for each embedded column.
  virtual const Vector<>& norms() const = 0;
  /// Columns that lie further apart than this, counted round the end too, are orthogonal.
  virtual size_t bandwidth() const { return cols(); }
  /// Whether they were so only until they lost their means, which couples them all a little.
  virtual bool is_centred() const { return false; }

  /// out = A·x, skipping the zeros of x where that pays.
  virtual void apply(std::span<const double> x, std::span<double> out) const = 0;
  /// out[j] = Aᵀ·in[j].
  virtual void correlate(std::span<const double* const> in, std::span<double* const> out) const = 0;

  /// out = aⱼ.
  virtual void column(size_t col, std::span<double> out) const;
  /// Writes aᵢ·aⱼ for i in `left` and j in `right` to the top left of `out`.
  virtual void gram(std::span<const size_t> left, std::span<const size_t> right,
                    View<double> out) const;
  /// Aᵀaⱼ, from a kept AᵀA or else computed into `scratch`.
  virtual const double* gram_column(size_t col, std::span<double> scratch) const;

 protected:
  Columns(size_t rows, size_t cols, size_t group) : rows_(rows), cols_(cols), group_(group) {}

 private:
  size_t rows_;
  size_t cols_;
  size_t group_;
};

}  // namespace stela
