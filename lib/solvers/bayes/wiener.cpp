#include "solvers/bayes/wiener.hpp"

#include "linalg/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/bayes/wiener.cpp"
#include <hwy/foreach_target.h>

#include "linalg/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stela::HWY_NAMESPACE {

template <class T>
bayes::WienerSums wiener_filter(std::span<const T> y, const T* s, double prior, double noise,
                                T* mean) {
  const Tag<T> d;
  const auto ratio = hn::Set(d, static_cast<T>(noise / prior));
  auto explained = hn::Zero(d);
  auto unexplained = hn::Zero(d);
  auto misfit = hn::Zero(d);
  for (size_t i = 0; i < y.size(); i += kLanes<T>) {
    const auto value = hn::Load(d, s + i);
    const auto seen = hn::Load(d, y.data() + i);
    const auto inverse = hn::IfThenElseZero(
        hn::FirstN(d, y.size() - i), hn::Div(hn::Set(d, 1), hn::MulAdd(value, value, ratio)));
    const auto gain = hn::Mul(value, inverse);
    const auto rest = hn::Mul(ratio, inverse);
    hn::Store(hn::Mul(gain, seen), d, mean + i);
    explained = hn::MulAdd(gain, value, explained);
    unexplained = hn::Add(unexplained, rest);
    misfit = hn::MulAdd(hn::Mul(rest, seen), hn::Mul(rest, seen), misfit);
  }
  return {sum_of(explained), sum_of(unexplained), sum_of(misfit)};
}

}  // namespace stela::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stela::bayes {

template <class T>
WienerSums wiener_filter(std::span<const T> y, std::span<const T> s, double prior, double noise,
                         std::span<T> mean) {
  return STELA_DISPATCH(wiener_filter<T>)(y, s.data(), prior, noise, mean.data());
}

template WienerSums wiener_filter(std::span<const float>, std::span<const float>, double, double,
                                  std::span<float>);
template WienerSums wiener_filter(std::span<const double>, std::span<const double>, double, double,
                                  std::span<double>);

}  // namespace stela::bayes
#endif
