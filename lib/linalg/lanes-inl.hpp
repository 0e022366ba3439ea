// Pieces that kernels share. Compiled once per target, hence Highway's toggling guard.
#if defined(STELA_LINALG_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef STELA_LINALG_LANES_INL
#undef STELA_LINALG_LANES_INL
#else
#define STELA_LINALG_LANES_INL
#endif

#include <hwy/highway.h>

#include "base/matrix.hpp"
#include "linalg/domain.hpp"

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

/// The moduli of the vector at x[i]; negative where x is outside the domain.
template <class T>
HWY_INLINE auto load_sizes(const T* x, size_t i, Domain domain) {
  return domain == Domain::nonnegative ? hn::Load(Tag<T>(), x + i)
                                       : load_moduli(x, i, group_of(domain));
}

/// The vector at x[i], with each modulus lowered by scale·weight to no less than zero.
template <class T>
HWY_INLINE auto load_shrunk(const T* x, size_t i, T scale, hn::Vec<Tag<T>> weights, Domain domain) {
  const Tag<T> d;
  const auto own = hn::Load(d, x + i);
  const auto size = load_sizes(x, i, domain);
  const auto excess = hn::NegMulAdd(hn::Set(d, scale), weights, size);
  return hn::IfThenElseZero(hn::Gt(excess, hn::Zero(d)), domain == Domain::complex
                                                             ? hn::Mul(own, hn::Div(excess, size))
                                                             : hn::CopySign(excess, own));
}

}  // namespace stela::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
