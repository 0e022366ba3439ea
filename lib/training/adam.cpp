#include "training/adam.hpp"

#include <cmath>

#include "linalg/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "training/adam.cpp"
#include <hwy/foreach_target.h>

#include "linalg/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stela::HWY_NAMESPACE {

template <class T>
void adam(const AdamStep& step, size_t size, const T* gradient, T* mean, T* square, T* values) {
  constexpr double beta1 = 0.9;
  constexpr double beta2 = 0.999;
  constexpr double epsilon = 1e-12;
  const auto count = static_cast<double>(step.count);
  const double rate =
      step.rate * std::sqrt(1 - std::pow(beta2, count)) / (1 - std::pow(beta1, count));
  const auto update = [=, scale = step.gradient_scale](auto d, size_t i) HWY_ATTR {
    const auto all = [=](double value) HWY_ATTR { return hn::Set(d, static_cast<T>(value)); };
    const auto g = hn::Mul(all(scale), hn::LoadU(d, gradient + i));
    const auto m = hn::MulAdd(all(beta1), hn::LoadU(d, mean + i), hn::Mul(all(1 - beta1), g));
    const auto v =
        hn::MulAdd(all(beta2), hn::LoadU(d, square + i), hn::Mul(all(1 - beta2), hn::Mul(g, g)));
    const auto direction = hn::Div(m, hn::Add(hn::Sqrt(v), all(epsilon)));
    hn::StoreU(m, d, mean + i);
    hn::StoreU(v, d, square + i);
    hn::StoreU(hn::NegMulAdd(all(rate), direction, hn::LoadU(d, values + i)), d, values + i);
  };
  size_t i = 0;
  for (; i + kLanes<T> <= size; i += kLanes<T>) update(Tag<T>(), i);
  for (; i < size; ++i) update(hn::CappedTag<T, 1>(), i);
}

}  // namespace stela::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stela {

template <class T>
void AdamStep::apply(size_t size, const T* gradient, T* mean, T* square, T* values) const {
  STELA_DISPATCH(adam<T>)(*this, size, gradient, mean, square, values);
}

template void AdamStep::apply(size_t, const float*, float*, float*, float*) const;
template void AdamStep::apply(size_t, const double*, double*, double*, double*) const;

}  // namespace stela
#endif
