#pragma once

#include "base/matrix.hpp"

namespace stela {

enum class Transpose { no, yes };

/// A matrix laid out once for many products with tiles of signals. Each signal's sums run in one
/// fixed order, so its result is the same in any tile and on any number of threads. Called outside
/// a parallel loop, a large product is shared among the threads by blocks of rows.
template <class T>
class PackedMatrix {
 public:
  PackedMatrix() = default;
  explicit PackedMatrix(View<const double> matrix, Transpose transpose = Transpose::no);
  explicit PackedMatrix(View<const float> matrix, Transpose transpose = Transpose::no);

  size_t rows() const { return rows_; }
  size_t cols() const { return cols_; }

  /// out = this·in + weight·base, where `base` may be absent or `out` itself. Zeros of `in` are
  /// skipped when that pays. All three are padded as Matrix is.
  void multiply(View<const T> in, View<T> out, View<const T> base = {}, T weight = 1) const;

 private:
  size_t rows_ = 0;
  size_t cols_ = 0;
  Matrix<T> panels_;
};

}  // namespace stela
