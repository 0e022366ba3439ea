#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/shape.hpp"
#include "base/sparse_matrix.hpp"
#include "model/operator.hpp"

// The ways to make an Operator. A signal of several dimensions is flattened in NumPy's C order.
namespace stela {

/// The most samples that a signal may have: those of a 512×512×512 volume.
inline constexpr size_t kMostSamples = 1 << 27;

/// An operator that is never a matrix, as `gen-dict` writes it.
struct OperatorSpec {
  std::string kind;  ///< one of operator_kinds()
  Shape shape;       ///< of the signal
  /// One column: the kernel of a convolution. Its shape has as many axes as the signal's.
  Array kernel = {};
  Shape kernel_shape = {};
  /// One column with an entry for each sample, nonzero where it is kept. Absent to keep all.
  Array mask = {};
  bool circular = false;  ///< a convolution wraps around
  bool centred = false;   ///< the mask and the samples of `fourier` have zero frequency mid-way
};

/// Throws a UsageError unless a signal may have this shape.
void check_dims(const Shape& shape);

/// convolution, fourier, dct and identity.
std::vector<std::string> operator_kinds();

/// The rows and columns of its matrix, and whether that is complex. It is quick, and throws a
/// UsageError if the parts do not fit each other, the mask is empty, or the size is past the limit.
Layout operator_layout(const OperatorSpec& spec);

/// `complex_signals` lets a real operator act on complex signals.
Operator make_operator(const OperatorSpec& spec, bool complex_signals = false);
Operator make_operator(std::shared_ptr<const SparseMatrix> matrix, bool complex_signals = false);

/// A complex operator on real signals. It is real, with twice the rows: the parts of each
/// measurement in turn, as they lie in a complex Array.
Operator on_real_signals(const Operator& a);

/// dct, haar, db2, db4 and db8.
std::vector<std::string> basis_names();

/// An orthonormal basis for signals of some shape.
struct Basis {
  std::string name;
  Shape shape;
  std::optional<size_t> levels = std::nullopt;  ///< of a wavelet; by default what suits the shape
};

/// From coefficients to the signal: square, with its adjoint as its inverse. Throws a UsageError
/// for levels that the basis or the shape cannot have.
Operator synthesis(const Basis& basis, bool complex_signals = false);

/// left·right, such as A·synthesis(basis). Both have the same group.
Operator operator*(const Operator& left, const Operator& right);

}  // namespace stela
