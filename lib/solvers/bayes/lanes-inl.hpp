// Pieces that the kernels of both engines share. Compiled once per target.
#if defined(STELA_SOLVERS_BAYES_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef STELA_SOLVERS_BAYES_LANES_INL
#undef STELA_SOLVERS_BAYES_LANES_INL
#else
#define STELA_SOLVERS_BAYES_LANES_INL
#endif

#include <limits>
#include <numbers>

#include "linalg/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stela::HWY_NAMESPACE {

template <class T>
HWY_INLINE auto all(double value) {
  return hn::Set(Tag<T>(), static_cast<T>(value));
}

/// For the vector at row i, the energy of the row of coefficients that each lane belongs to.
template <class T>
HWY_INLINE auto load_energies(View<const T> x, size_t i, size_t group) {
  const Tag<T> d;
  auto sum = hn::Zero(d);
  for (size_t col = 0; col < x.cols; ++col) {
    const auto entries = hn::Load(d, &x(i, col));
    sum = hn::MulAdd(entries, entries, sum);
  }
  if (group == 1) return sum;
#if HWY_TARGET == HWY_SCALAR
  for (size_t col = 0; col < x.cols; ++col)
    sum = hn::Add(sum, hn::Set(d, x(i ^ 1, col) * x(i ^ 1, col)));
  return sum;
#else
  return hn::Add(sum, hn::Reverse2(d, sum));
#endif
}

/// 2ˣ for x ≤ 0 to four digits, which is ample for a probability, at half the cost of hn::Exp. It
/// is zero from 2⁻⁴⁰ down, so that no product of a few is subnormal.
template <class T>
HWY_INLINE auto rough_exp2(hn::Vec<Tag<T>> x) {
  constexpr int kMantissa = std::numeric_limits<T>::digits - 1;
  constexpr double kLn2 = std::numbers::ln2;
  const hn::RebindToSigned<Tag<T>> bits;
  const auto rounder = all<T>(3ULL << (kMantissa - 1));  // leaves an integer in the lowest bits
  x = hn::Max(x, all<T>(-40));
  const auto whole = hn::Add(x, rounder);
  const auto part = hn::Sub(x, hn::Sub(whole, rounder));
  auto taylor = all<T>(kLn2 * kLn2 * kLn2 * kLn2 / 24);
  taylor = hn::MulAdd(taylor, part, all<T>(kLn2 * kLn2 * kLn2 / 6));
  taylor = hn::MulAdd(taylor, part, all<T>(kLn2 * kLn2 / 2));
  taylor = hn::MulAdd(taylor, part, all<T>(kLn2));
  taylor = hn::MulAdd(taylor, part, all<T>(1));
  const auto exponent = hn::ShiftLeft<kMantissa>(hn::BitCast(bits, whole));
  return hn::Sub(hn::BitCast(Tag<T>(), hn::Add(hn::BitCast(bits, taylor), exponent)),
                 all<T>(0x1p-40));
}

}  // namespace stela::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
