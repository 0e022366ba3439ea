#include "linalg/filter.hpp"

#include "linalg/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/filter.cpp"
#include <hwy/foreach_target.h>

#include "linalg/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stela::HWY_NAMESPACE {

/// Fills `out` from entry i with vectors of d while they fit, and returns where it stopped.
template <class D, class T>
HWY_INLINE size_t sum_from(D d, size_t i, std::span<const T* const> terms, const T* taps,
                           std::span<T> out) {
  const size_t lanes = hn::Lanes(d);
  for (; i + 4 * lanes <= out.size(); i += 4 * lanes) {
    auto first = hn::Zero(d), second = first, third = first, fourth = first;
    for (size_t k = 0; k < terms.size(); ++k) {
      const auto tap = hn::Set(d, taps[k]);
      first = hn::MulAdd(tap, hn::LoadU(d, terms[k] + i), first);
      second = hn::MulAdd(tap, hn::LoadU(d, terms[k] + i + lanes), second);
      third = hn::MulAdd(tap, hn::LoadU(d, terms[k] + i + 2 * lanes), third);
      fourth = hn::MulAdd(tap, hn::LoadU(d, terms[k] + i + 3 * lanes), fourth);
    }
    hn::StoreU(first, d, &out[i]);
    hn::StoreU(second, d, &out[i + lanes]);
    hn::StoreU(third, d, &out[i + 2 * lanes]);
    hn::StoreU(fourth, d, &out[i + 3 * lanes]);
  }
  for (; i < out.size() && lanes <= out.size(); i += lanes) {
    const size_t at = std::min(i, out.size() - lanes);  // the last vector overlaps the one before
    auto sum = hn::Zero(d);
    for (size_t k = 0; k < terms.size(); ++k) {
      sum = hn::MulAdd(hn::Set(d, taps[k]), hn::LoadU(d, terms[k] + at), sum);
    }
    hn::StoreU(sum, d, &out[at]);
  }
  return i;
}

template <class T>
void weighted_sum(std::span<const T* const> terms, const T* taps, std::span<T> out) {
  const size_t done = sum_from(Tag<T>(), 0, terms, taps, out);
  sum_from(hn::CappedTag<T, 1>(), done, terms, taps, out);
}

}  // namespace stela::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stela {

template <class T>
void weighted_sum(std::span<const T* const> terms, const T* taps, std::span<T> out) {
  STELA_DISPATCH(weighted_sum<T>)(terms, taps, out);
}

template void weighted_sum(std::span<const float* const>, const float*, std::span<float>);
template void weighted_sum(std::span<const double* const>, const double*, std::span<double>);

}  // namespace stela
#endif
