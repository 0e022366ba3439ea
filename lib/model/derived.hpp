#pragma once

#include "model/operator_kind.hpp"

// What Operator derives from a kind's products. The results refer to the kind.
namespace stela {

template <class T>
std::unique_ptr<Spectrum<T>> spectrum_of(const Dictionary& a);
/// For a kind with a row_norm(): U = I, and Vᵀ is the operator over that norm.
template <class T>
std::unique_ptr<Spectrum<T>> spectrum_of(const OperatorKind& kind);

/// A bound on ‖A‖₂, at most 2% above it.
double bound_spectral_norm(const Operator& a);

/// The largest |aᵢᴴaⱼ| of unit columns, for j in a sample of them.
double sample_coherence(const Operator& a);

}  // namespace stela
