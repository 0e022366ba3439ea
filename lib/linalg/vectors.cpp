#include "linalg/vectors.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numeric>
#include <vector>

#include "linalg/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/vectors.cpp"
#include <hwy/foreach_target.h>

#include "linalg/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stela::HWY_NAMESPACE {

/// Σ term(i) over the vectors of a column, in four chains to hide the latency of the additions.
template <class T, class Accumulate>
HWY_INLINE T sum_over(size_t count, Accumulate accumulate) {
  auto a = hn::Zero(Tag<T>());
  auto b = a;
  auto c = a;
  auto e = a;
  size_t i = 0;
  for (; i + 3 * kLanes<T> < count; i += 4 * kLanes<T>) {
    a = accumulate(i, a);
    b = accumulate(i + kLanes<T>, b);
    c = accumulate(i + 2 * kLanes<T>, c);
    e = accumulate(i + 3 * kLanes<T>, e);
  }
  for (; i < count; i += kLanes<T>) a = accumulate(i, a);
  return sum_of(hn::Add(hn::Add(a, b), hn::Add(c, e)));
}

/// out[i] = value(i) for each vector of a column and its padding.
template <class T, class Value>
HWY_INLINE void store_each(std::span<T> out, Value value) {
  const size_t count = padded<T>(out.size());
#pragma GCC unroll 2
  for (size_t i = 0; i < count; i += kLanes<T>) hn::Store(value(i), Tag<T>(), out.data() + i);
}

template <class T>
HWY_INLINE auto at(const T* x, size_t i) {
  return hn::Load(Tag<T>(), x + i);
}

template <class T>
T dot(const T* x, const T* y, size_t count) {
  return sum_over<T>(
      count, [=](size_t i, auto sum) HWY_ATTR { return hn::MulAdd(at(x, i), at(y, i), sum); });
}

template <class T>
void combine(T a, const T* x, T b, const T* y, std::span<T> out) {
  const Tag<T> d;
  store_each(out, [=](size_t i) HWY_ATTR {
    return hn::MulAdd(hn::Set(d, a), at(x, i), hn::Mul(hn::Set(d, b), at(y, i)));
  });
}

template <class T, size_t Count>
void sum_few(const T* weights, const T* const* terms, std::span<T> out) {
  std::array<T, Count> own_weights;
  std::array<const T*, Count> own_terms;  // which no store can change
  std::copy_n(weights, Count, own_weights.begin());
  std::copy_n(terms, Count, own_terms.begin());
  store_each(out, [=](size_t i) HWY_ATTR {
    auto total = hn::Zero(Tag<T>());
#pragma GCC unroll 4
    for (size_t k = 0; k < Count; ++k)
      total = hn::MulAdd(hn::Set(Tag<T>(), own_weights[k]), at(own_terms[k], i), total);
    return total;
  });
}

template <class T>
void sum(std::span<const T> weights, const T* const* terms, std::span<T> out) {
  constexpr std::array kernels{sum_few<T, 1>, sum_few<T, 2>, sum_few<T, 3>, sum_few<T, 4>};
  const size_t first = std::min(weights.size(), kernels.size());
  kernels[first - 1](weights.data(), terms, out);
  for (size_t k = first; k < weights.size(); ++k)
    combine<T>(weights[k], terms[k], 1, out.data(), out);
}

template <class T>
void interpolate(const T* x, const T* y, T step, std::span<T> out) {
  store_each(out, [=](size_t i) HWY_ATTR {
    return hn::MulAdd(hn::Set(Tag<T>(), step), hn::Sub(at(y, i), at(x, i)), at(x, i));
  });
}

template <class T>
void multiply(const T* x, const T* y, std::span<T> out) {
  store_each(out, [=](size_t i) HWY_ATTR { return hn::Mul(at(x, i), at(y, i)); });
}

template <class T>
void add_product(const T* x, const T* y, std::span<T> out) {
  store_each(out,
             [=](size_t i) HWY_ATTR { return hn::MulAdd(at(x, i), at(y, i), at(out.data(), i)); });
}

template <class T>
void divide(const T* x, const T* y, std::span<T> out) {
  store_each(out, [=](size_t i) HWY_ATTR {
    return hn::IfThenZeroElse(hn::Eq(at(y, i), hn::Zero(Tag<T>())), hn::Div(at(x, i), at(y, i)));
  });
}

template <class T>
void moduli(const T* x, size_t group, std::span<T> out) {
  store_each(out, [=](size_t i) HWY_ATTR { return load_moduli(x, i, group); });
}

template <class T>
T l1_norm(const T* x, size_t count, size_t group) {
  const T sum = sum_over<T>(
      count, [=](size_t i, auto part) HWY_ATTR { return hn::Add(part, load_moduli(x, i, group)); });
  return sum / static_cast<T>(group);
}

template <class T>
void add_signs(T weight, const T* x, size_t group, std::span<T> out) {
  const Tag<T> d;
  store_each(out, [=](size_t i) HWY_ATTR {
    const auto modulus =
        hn::Max(load_moduli(x, i, group), hn::Set(d, std::numeric_limits<T>::min()));
    return hn::MulAdd(hn::Set(d, weight), hn::Div(at(x, i), modulus), at(out.data(), i));
  });
}

template <class T>
T max_norm(const T* x, size_t count, size_t group) {
  auto largest = hn::Zero(Tag<T>());
  for (size_t i = 0; i < count; i += kLanes<T>)
    largest = hn::Max(largest, load_moduli(x, i, group));
  return hn::GetLane(hn::MaxOfLanes(Tag<T>(), largest));
}

// Bisects the bits of the level, which are in the order of its value.
template <class T>
T level_of_largest(std::span<const T> x, size_t count, T least) {
  const Tag<T> d;
  using Bits = hwy::MakeUnsigned<T>;
  Bits low = std::bit_cast<Bits>(std::abs(least));
  Bits high = std::bit_cast<Bits>(max_norm(x.data(), x.size(), 1)) + 1;
  while (high > low + 1) {
    const Bits middle = std::midpoint(low, high);
    const auto level = hn::Set(d, std::bit_cast<T>(middle));
    size_t reached = 0;
    for (size_t i = 0; i < x.size(); i += kLanes<T>)
      reached += hn::CountTrue(d, hn::Ge(at(x.data(), i), level));
    if (reached == count) return std::bit_cast<T>(middle);
    const Bits up = Bits{0} - (reached > count);  // a mask, as no branch could be predicted
    low += (middle - low) & up;
    high -= (high - middle) & ~up;
  }
  return std::bit_cast<T>(low);
}

// Quadratic, but branch-free, and on the few entries above a threshold faster than any sort.
template <class T>
void count_larger(const T* x, std::span<T> out) {
  const Tag<T> d;
  const hn::RebindToSigned<Tag<T>> whole;
  store_each(out, [=](size_t i) HWY_ATTR {
    const auto own = at(x, i);
    auto count = hn::Zero(whole);
    for (size_t other = 0; other < out.size(); ++other) {
      const auto larger = hn::RebindMask(whole, hn::Gt(hn::Set(d, x[other]), own));
      count = hn::Sub(count, hn::VecFromMask(whole, larger));
    }
    return hn::ConvertTo(d, count);
  });
}

template <class T>
void shrink(const T* x, T threshold, Domain domain, std::span<T> out) {
  store_each(out, [=](size_t i) HWY_ATTR {
    return load_shrunk(x, i, threshold, hn::Set(Tag<T>(), 1), domain);
  });
}

template <class T>
void shrink_untrusted(const T* moduli, T threshold, T trusted, std::span<T> x) {
  const Tag<T> d;
  store_each(x, [=](size_t i) HWY_ATTR {
    const auto value = at(x.data(), i);
    const auto shrunk = hn::NegMulAdd(hn::Set(d, threshold), hn::Div(value, at(moduli, i)), value);
    const auto kept = hn::IfThenElse(hn::Ge(at(moduli, i), hn::Set(d, trusted)), value, shrunk);
    return hn::IfThenElseZero(hn::Gt(at(moduli, i), hn::Set(d, threshold)), kept);
  });
}

template <class T>
T difference_dot(const T* x, const T* y, const T* z, size_t count) {
  return sum_over<T>(count, [=](size_t i, auto sum) HWY_ATTR {
    return hn::MulAdd(hn::Sub(at(y, i), at(x, i)), at(z, i), sum);
  });
}

template <class T>
typename Vectors<T>::Quadratic quadratic(const typename Vectors<T>::Triangle& points,
                                         const typename Vectors<T>::Triangle& gradients) {
  auto d_slope = hn::Zero(Tag<T>());
  auto e_slope = d_slope;
  auto dd = d_slope;
  auto de = d_slope;
  auto ed = d_slope;
  auto ee = d_slope;
  for (size_t i = 0; i < points.x.size(); i += kLanes<T>) {
    const auto d = hn::Sub(at(points.y.data(), i), at(points.x.data(), i));
    const auto e = hn::Sub(at(points.z.data(), i), at(points.x.data(), i));
    const auto gradient = at(gradients.x.data(), i);
    const auto along_d = hn::Sub(at(gradients.y.data(), i), gradient);
    const auto along_e = hn::Sub(at(gradients.z.data(), i), gradient);
    d_slope = hn::MulAdd(d, gradient, d_slope);
    e_slope = hn::MulAdd(e, gradient, e_slope);
    dd = hn::MulAdd(d, along_d, dd);
    de = hn::MulAdd(d, along_e, de);
    ed = hn::MulAdd(e, along_d, ed);
    ee = hn::MulAdd(e, along_e, ee);
  }
  return {sum_of(d_slope), sum_of(e_slope), sum_of(dd), sum_of(de), sum_of(ed), sum_of(ee)};
}

template <class T>
void interpolate_plane(const T* x, const T* y, const T* z, T d_step, T e_step, std::span<T> out) {
  const Tag<T> d;
  store_each(out, [=](size_t i) HWY_ATTR {
    const auto first = hn::MulAdd(hn::Set(d, d_step), hn::Sub(at(y, i), at(x, i)), at(x, i));
    return hn::MulAdd(hn::Set(d, e_step), hn::Sub(at(z, i), at(x, i)), first);
  });
}

}  // namespace stela::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stela {

template <class T>
T Vectors<T>::dot(In x, In y) {
  return STELA_DISPATCH(dot<T>)(x.data(), y.data(), x.size());
}

template <class T>
void Vectors<T>::combine(T a, In x, T b, In y, Out out) {
  STELA_DISPATCH(combine<T>)(a, x.data(), b, y.data(), out);
}

template <class T>
void Vectors<T>::interpolate(In x, In y, T step, Out out) {
  STELA_DISPATCH(interpolate<T>)(x.data(), y.data(), step, out);
}

template <class T>
void Vectors<T>::multiply(In x, In y, Out out) {
  STELA_DISPATCH(multiply<T>)(x.data(), y.data(), out);
}

template <class T>
T Vectors<T>::l1_norm(In x, size_t group) {
  return STELA_DISPATCH(l1_norm<T>)(x.data(), x.size(), group);
}

template <class T>
void Vectors<T>::add_signs(T weight, In x, size_t group, Out out) {
  STELA_DISPATCH(add_signs<T>)(weight, x.data(), group, out);
}

template <class T>
T Vectors<T>::max_norm(In x, size_t group) {
  return STELA_DISPATCH(max_norm<T>)(x.data(), x.size(), group);
}

template <class T>
void Vectors<T>::moduli(In x, size_t group, Out out) {
  STELA_DISPATCH(moduli<T>)(x.data(), group, out);
}

template <class T>
void Vectors<T>::count_larger(In x, Out out) {
  constexpr size_t kWorthSorting = 2048;
  if (x.size() < kWorthSorting) return STELA_DISPATCH(count_larger<T>)(x.data(), out);
  std::vector<T> sorted(x.begin(), x.end());
  std::ranges::sort(sorted);
  std::ranges::transform(x, out.begin(), [&](T entry) {
    return static_cast<T>(sorted.end() - std::ranges::upper_bound(sorted, entry));
  });
}

template <class T>
T Vectors<T>::level_of_largest(In x, size_t count, T least) {
  return STELA_DISPATCH(level_of_largest<T>)(x, count, least);
}

template <class T>
void Vectors<T>::sum(In weights, std::span<const T* const> terms, Out out) {
  STELA_DISPATCH(sum<T>)(weights, terms.data(), out);
}

template <class T>
void Vectors<T>::add_product(In x, In y, Out out) {
  STELA_DISPATCH(add_product<T>)(x.data(), y.data(), out);
}

template <class T>
void Vectors<T>::divide(In x, In y, Out out) {
  STELA_DISPATCH(divide<T>)(x.data(), y.data(), out);
}

template <class T>
void Vectors<T>::shrink(In x, T threshold, Domain domain, Out out) {
  STELA_DISPATCH(shrink<T>)(x.data(), threshold, domain, out);
}

template <class T>
void Vectors<T>::shrink_untrusted(In moduli, T threshold, T trusted, Out x) {
  STELA_DISPATCH(shrink_untrusted<T>)(moduli.data(), threshold, trusted, x);
}

template <class T>
auto Vectors<T>::quadratic(const Triangle& points, const Triangle& gradients) -> Quadratic {
  return STELA_DISPATCH(quadratic<T>)(points, gradients);
}

template <class T>
void Vectors<T>::interpolate(const Triangle& points, T d_step, T e_step, Out out) {
  STELA_DISPATCH(interpolate_plane<T>)
  (points.x.data(), points.y.data(), points.z.data(), d_step, e_step, out);
}

template <class T>
T Vectors<T>::difference_dot(In x, In y, In z) {
  return STELA_DISPATCH(difference_dot<T>)(x.data(), y.data(), z.data(), x.size());
}

template struct Vectors<float>;
template struct Vectors<double>;

}  // namespace stela
#endif
