#pragma once

#include <span>

namespace stela {

/// out[i] = Σ taps[k]·terms[k][i], for arrays at any address, apart from `out`. With shifted
/// views of one signal as the terms, it is a filter.
template <class T>
void weighted_sum(std::span<const T* const> terms, const T* taps, std::span<T> out);

}  // namespace stela
