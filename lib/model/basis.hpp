#pragma once

#include "linalg/wavelets.hpp"
#include "model/kinds.hpp"

namespace stela {

bool is_wavelet(const Basis& basis);

/// The transform of a basis that is_wavelet(). Throws as synthesis() does.
template <class T>
Wavelets<T> wavelets_of(const Basis& basis, size_t group);

}  // namespace stela
