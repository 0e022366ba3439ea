#pragma once

#include <memory>
#include <optional>
#include <tuple>

#include "base/lazy.hpp"
#include "engine/tape.hpp"
#include "linalg/dense.hpp"
#include "linalg/narrow.hpp"
#include "model/operator.hpp"

namespace stela {

/// A matrix or an operator, ready for products with tiles. A matrix is laid out in each way that
/// its products ask for, on first use. Threads share it.
class LinearMap {
 public:
  LinearMap() = default;
  /// A complex matrix, or a real one for `group` 2, is embedded in the reals.
  explicit LinearMap(const Array& matrix, size_t group = 1);
  LinearMap(const Operator& a, Transpose transpose) : operator_(a), transpose_(transpose) {}

  /// For a real matrix that changes with every step of training: packs it now, in the same storage.
  void update(const Array& matrix, Precision precision);

  size_t rows() const;

  /// out = this·x + weight·base.
  template <class T>
  void multiply(const Tensor& x, View<T> out, View<const T> base, T weight) const;
  /// Adds thisᵀ·from to the adjoint of x.
  template <class T>
  void add_adjoint(View<const T> from, const Tensor& x) const;

 private:
  template <class T>
  struct Layouts {
    Lazy<PackedMatrix<T>> packed;
    Lazy<DenseMatrix<T>> dense;
    Lazy<NarrowMatrix> narrow;
    Lazy<bool> transposed;
  };
  template <class T>
  struct Storage {
    Storage() : layouts(std::make_unique<Layouts<T>>()) {}

    std::unique_ptr<Layouts<T>> layouts;
    std::optional<PackedMatrix<T>> updated;
    mutable PackedMatrix<T> transposed;
  };

  template <class T>
  const PackedMatrix<T>& packed() const;
  /// Calls action(entries), with the entries embedded.
  template <class Action>
  auto with_entries(Action action) const;

  std::optional<Operator> operator_;
  Transpose transpose_ = Transpose::no;
  Array matrix_;
  size_t group_ = 1;
  std::tuple<Storage<float>, Storage<double>> storage_;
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
