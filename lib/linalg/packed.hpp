#pragma once

#include "base/matrix.hpp"
#include "linalg/sparse.hpp"

namespace stela {

enum class Transpose { no, yes };

/// A matrix laid out once for many products with tiles of signals. Each signal's sums run in one
/// fixed order, so its result is the same in any tile and on any number of threads. Called outside
/// a parallel loop, a large product is shared among the threads by blocks of rows.
template <class T>
class PackedMatrix {
 public:
  PackedMatrix() = default;
  explicit PackedMatrix(View<const double> matrix, Transpose transpose = Transpose::no) {
    assign(matrix, transpose);
  }
  explicit PackedMatrix(View<const float> matrix, Transpose transpose = Transpose::no) {
    assign(matrix, transpose);
  }

  /// Packs another matrix, keeping the storage.
  template <class From>
  void assign(View<const From> matrix, Transpose transpose);

  size_t rows() const { return rows_; }
  size_t cols() const { return cols_; }

  /// out = this·in + weight·base, where `base` may be absent or `out` itself. Zeros of `in` are
  /// skipped when that pays. All three are padded as Matrix is. `listed` holds the nonzeros of
  /// `in`, if the caller has them.
  void multiply(View<const T> in, View<T> out, View<const T> base = {}, T weight = 1,
                const SparseColumns<T>* listed = nullptr) const;
  void multiply(const SparseColumns<T>& in, View<T> out, View<const T> base = {},
                T weight = 1) const;

  /// out += thisᵀ·in, at the entries that `where` lists and no others.
  void add_transposed_at(const SparseColumns<T>& where, View<const T> in, View<T> out) const;

 private:
  size_t rows_ = 0;
  size_t cols_ = 0;
  Matrix<T> panels_;
};

}  // namespace stela
