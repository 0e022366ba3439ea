// Pieces that kernels share. Compiled once per target, hence Highway's toggling guard.
#if defined(STELA_LINALG_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef STELA_LINALG_LANES_INL
#undef STELA_LINALG_LANES_INL
#else
#define STELA_LINALG_LANES_INL
#endif

#include <hwy/highway.h>

#include "base/matrix.hpp"

HWY_BEFORE_NAMESPACE();
namespace stela::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::CappedTag<T, kAlignment / sizeof(T)>;

template <class T>
inline constexpr size_t kLanes = hn::MaxLanes(Tag<T>());

template <class V>
HWY_INLINE auto sum_of(V v) {
  return hn::GetLane(hn::SumOfLanes(hn::DFromV<V>(), v));
}

/// For the vector at x[i], the modulus of the coefficient that each lane belongs to.
template <class T>
HWY_INLINE auto load_moduli(const T* x, size_t i, size_t group) {
  const auto own = hn::Load(Tag<T>(), x + i);
  if (group == 1) return hn::Abs(own);
#if HWY_TARGET == HWY_SCALAR
  const auto partner = hn::Load(Tag<T>(), x + (i ^ 1));
#else
  const auto partner = hn::Reverse2(Tag<T>(), own);
#endif
  // Ordered, so that both lanes of a coefficient round alike.
  const auto small = hn::Min(hn::Abs(own), hn::Abs(partner));
  const auto large = hn::Max(hn::Abs(own), hn::Abs(partner));
  return hn::Sqrt(hn::MulAdd(large, large, hn::Mul(small, small)));
}

}  // namespace stela::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
