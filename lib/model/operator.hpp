#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/array.hpp"
#include "model/columns.hpp"
#include "model/dictionary.hpp"
#include "model/spectrum.hpp"

namespace stela {

class OperatorKind;

/// What an operator may offer beyond its products.
enum class Offer {
  products,  ///< every operator does
  columns,   ///< a column or a Gram entry costs far less than a product
  spectrum,  ///< its singular vectors: from an SVD, or because the rows are orthonormal
  dense,     ///< all of its entries, which a small operator of any kind can write out
};

/// A square operator whose column j is `taps` from row j − lead on.
struct Shifts {
  Array taps;  ///< one float64 column, complex if the operator's group is 2
  size_t lead = 0;
  bool circular = false;  ///< they wrap round its ends; else they are cut off there
};

/// The A of b = Ax, as methods see it. It is a handle: copies share what is derived from A, which
/// is computed on first use from any thread.
///
/// Complex data is embedded in the reals: a coefficient is a group of two reals, and A acts as the
/// 2M×2N real matrix whose transpose is the embedding of Aᴴ.
class Operator {
 public:
  /// A dense matrix. `complex_signals` lets a real one act on complex signals.
  explicit Operator(Array a, bool complex_signals = false);
  Operator(Dictionary dense);
  explicit Operator(std::shared_ptr<const OperatorKind> kind);

  size_t rows() const;
  size_t cols() const;
  /// Reals in a coefficient and in a measurement: 1, or 2 for complex data.
  size_t group() const;
  std::string shape() const;  ///< "250×500"

  /// out = A·x + weight·base, where `base` may be absent or `out` itself. All three are padded as
  /// Matrix is. A signal's result is the same in any tile and on any number of threads. Outside a
  /// parallel loop, a large product is shared among the threads.
  template <class T>
  void apply(ConstView<T> x, View<T> out, ConstView<T> base = {}, double weight = 1) const;
  /// The same with Aᴴ.
  template <class T>
  void adjoint(ConstView<T> r, View<T> out, ConstView<T> base = {}, double weight = 1) const;

  /// ‖aⱼ‖ for each of the N columns. For a large product of operators they are estimates.
  std::span<const double> norms() const;
  /// ‖A‖₂. A large operator may give a bound that is up to 2% above it.
  double spectral_norm() const;
  /// μ: the largest |aᵢᴴaⱼ| over distinct unit columns. A large operator samples them.
  double coherence() const;
  /// factor·A.
  Operator scaled(double factor) const;
  /// The listed columns, as an operator of their own.
  Operator restricted(std::span<const size_t> cols) const;
  /// A with each column divided by its entry of scales(), or left zero where that is zero.
  const Operator& normalized() const;
  /// The norms. A large transform has their root mean square for every column instead: its columns
  /// share a unit anyway, and its rows stay orthogonal.
  std::span<const double> scales() const;

  bool offers(Offer offer) const;
  /// Throws a UsageError that names `method` unless offers(offer). It allocates nothing.
  void require(Offer offer, std::string_view method) const;
  /// True if it is not held as a dense matrix, and too large to be worth making one.
  bool is_large() const;
  /// True if A·Aᴴ is a multiple of I, so that spectrum() costs nothing.
  bool has_orthogonal_rows() const;
  /// If it is a convolution along one axis.
  std::optional<Shifts> shifts() const;

  /// Without Offer::columns it still works, but each column costs a product.
  const Columns& columns() const;
  /// Needs Offer::spectrum.
  template <class T>
  const Spectrum<T>& spectrum() const;
  /// Needs Offer::dense.
  const Dictionary& dense() const;

  /// For the kinds that are made of other operators.
  const OperatorKind& kind() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace stela
