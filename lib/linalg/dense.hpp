#pragma once

#include <optional>

#include "linalg/packed.hpp"
#include "linalg/paired.hpp"
#include "linalg/simd.hpp"

namespace stela {

/// A matrix that only meets dense vectors, in whichever layout multiplies those fastest on this
/// CPU.
template <class T>
class DenseMatrix {
 public:
  DenseMatrix() = default;
  template <class From>
  explicit DenseMatrix(View<const From> matrix, Transpose transpose = Transpose::no) {
    constexpr size_t kWorthPairing = 96;  // columns
    const size_t cols = transpose == Transpose::yes ? matrix.rows : matrix.cols;
    if (std::is_same_v<T, float> && cols >= kWorthPairing && has_spare_adders()) {
      paired_.emplace(matrix, transpose);
    } else {
      packed_.assign(matrix, transpose);
    }
  }

  /// As PackedMatrix::multiply().
  void multiply(View<const T> in, View<T> out, View<const T> base = {}, T weight = 1) const {
    if constexpr (std::is_same_v<T, float>) {
      if (paired_) return paired_->multiply(in, out, base, weight);
    }
    packed_.multiply(in, out, base, weight);
  }

 private:
  std::optional<PairedMatrix> paired_;
  PackedMatrix<T> packed_;
};

}  // namespace stela
