#pragma once

#include "linalg/packed.hpp"
#include "linalg/vector.hpp"

namespace stela {

/// A float32 matrix for dense products that take a third fewer multiplications, by Winograd's inner
/// product (1968):
///
///     uf + vg = (u + g)(v + f) − uv − fg
///
/// The sum of the uv belongs to a row and that of the fg to a signal, so each is formed once. A
/// signal's result is the same in any tile. Its rounding error is that of a plain product in norm,
/// but not entry by entry.
class PairedMatrix {
 public:
  template <class From>
  explicit PairedMatrix(View<const From> matrix, Transpose transpose = Transpose::no);

  /// As PackedMatrix::multiply().
  void multiply(View<const float> in, View<float> out, View<const float> base = {},
                float weight = 1) const;

 private:
  Matrix<float> panels_;
  Vector<float> column_sizes_;

  Vector<float> row_terms_;
};

}  // namespace stela
