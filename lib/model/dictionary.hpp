#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/array.hpp"
#include "linalg/factor.hpp"
#include "linalg/packed.hpp"

namespace stela {

/// The matrix A and what the methods derive from it, each computed on first use from any thread.
/// It is a handle: copies share the results.
///
/// Complex data is embedded in the reals: a coefficient is a group of two reals, and A becomes the
/// 2M×2N real matrix that acts on them, whose transpose is the embedding of Aᴴ. An Array that
/// this class returns is plain; every other matrix is embedded.
class Dictionary {
 public:
  /// `complex_signals` lets a real A act on complex signals.
  explicit Dictionary(Array a, bool complex_signals = false);

  /// A as the user gave it.
  const Array& array() const;
  /// A in float64.
  const Array& entries() const;
  size_t rows() const { return array().rows(); }
  size_t cols() const { return array().cols(); }
  /// Reals in a coefficient: 1, or 2 if A or the signals are complex.
  size_t group() const;

  /// Not padded: for a real float64 A it is array() itself, with no copy.
  View<const double> matrix() const;
  /// ‖aⱼ‖ for each of the N columns.
  std::span<const double> norms() const;
  /// A·diag(factors).
  Dictionary scaled(std::span<const double> factors) const;
  /// A with unit columns. Zero columns stay zero.
  const Dictionary& normalized() const;

  /// The true pseudoinverse, with a rank cut-off that follows the precision of array().
  const Array& pinv() const;
  /// The SVD cut at that rank, computed anew.
  Factors factors() const;
  /// ‖A‖₂.
  double spectral_norm() const;
  /// μ: the largest |aᵢᴴaⱼ| over distinct columns scaled to unit norm.
  double coherence() const;

  template <class T>
  const PackedMatrix<T>& forward(Transpose transpose = Transpose::no) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace stela
