#pragma once

#include <cstdint>

#include "linalg/sparse.hpp"
#include "linalg/vector.hpp"

namespace stela {

/// A matrix of 16-bit integers, for float32 products that move half the bytes and take two columns
/// in each multiplication. Each row and each signal is rounded on a scale of its own, and the sums
/// are exact, so a signal's result is the same in any tile.
class NarrowMatrix {
 public:
  /// The typical error of an entry of a product, over ‖row‖·‖signal‖.
  static constexpr double kError = 1e-5;
  /// With fewer entries, rounding the signals costs what the product saves.
  static constexpr size_t kWorthwhile = 8192;

  template <class From>
  explicit NarrowMatrix(View<const From> matrix);

  /// As PackedMatrix::multiply().
  void multiply(View<const float> in, View<float> out, View<const float> base = {},
                float weight = 1, const SparseColumns<float>* listed = nullptr) const;

 private:
  Matrix<std::int16_t> panels_;
  Vector<float> row_steps_;
};

}  // namespace stela
