#pragma once

#include <memory>
#include <optional>
#include <tuple>

#include "base/lazy.hpp"
#include "engine/tape.hpp"
#include "linalg/dense.hpp"
#include "linalg/packed.hpp"

namespace stela {

/// A matrix ready for products with tiles. Threads share it.
class LinearMap {
 public:
  /// A complex matrix, or a real one for `group` 2, is embedded in the reals.
  void assign(const Array& matrix, Precision precision, size_t group = 1);

  /// For a real matrix that meets only dense vectors, and no recording tape.
  void assign_for_dense_inference(const Array& matrix, Precision precision);

  size_t rows() const { return matrix_.rows() * group_; }

  template <class T>
  const PackedMatrix<T>& packed() const {
    return std::get<PackedMatrix<T>>(packed_);
  }
  /// If present, it stands in for packed().
  template <class T>
  const std::optional<DenseMatrix<T>>& dense() const {
    return std::get<std::optional<DenseMatrix<T>>>(dense_);
  }
  /// Packed on first use: only gradients need it.
  template <class T>
  const PackedMatrix<T>& transposed() const;

 private:
  template <class T>
  void pack(PackedMatrix<T>& into, Transpose transpose) const;

  Array matrix_;
  size_t group_ = 1;
  std::tuple<PackedMatrix<float>, PackedMatrix<double>> packed_;
  mutable std::tuple<PackedMatrix<float>, PackedMatrix<double>> transposed_;
  std::unique_ptr<Lazy<bool>> transposed_ready_;
  std::tuple<std::optional<DenseMatrix<float>>, std::optional<DenseMatrix<double>>> dense_;
};

/// Collects, from the tiles of a batch, what went into one product with a learned matrix and the
/// adjoint of what came out. The matrix's gradient is then a single product over the whole batch.
class MatrixGradient {
 public:
  /// For a batch of `signals` and a matrix of this layout.
  void start(const Layout& matrix, size_t signals);
  /// From any thread, for the tile whose first signal is `first`.
  void keep(size_t first, const Tensor& input, const Tensor& output_adjoint);
  /// Stores Σ adjoint·inputᵀ in `gradient`, or adds it.
  void write(const Array& gradient, bool add) const;

 private:
  std::tuple<Matrix<float>, Matrix<double>> inputs_;  // a signal in each row
  std::tuple<Matrix<float>, Matrix<double>> adjoints_;
};

/// A matrix as apply() takes it: fixed, or learned if it has somewhere to put its gradient.
struct Weights {
  const LinearMap* map = nullptr;
  MatrixGradient* gradient = nullptr;
  size_t first_signal = 0;  ///< of this tile, in the batch
};

}  // namespace stela
