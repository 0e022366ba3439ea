#include "model/proximal.hpp"

#include <cmath>

#include "linalg/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "model/proximal.cpp"
#include <hwy/foreach_target.h>

#include "linalg/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stela::HWY_NAMESPACE {

void soft_threshold(std::span<double> x, double scale, const double* steps, const double* weights,
                    Domain domain) {
  const Tag<double> d;
  const auto shrunk = [&](size_t i) HWY_ATTR {
    return load_shrunk(x.data(), i, scale,
                       hn::Mul(hn::Load(d, steps + i), hn::Load(d, weights + i)), domain);
  };
  // In pairs, as a complex coefficient spans two vectors where these have one lane.
  for (size_t i = 0; i < x.size(); i += 2 * kLanes<double>) {
    const auto first = shrunk(i);
    const size_t next = i + kLanes<double>;
    if (next < x.size()) hn::Store(shrunk(next), d, x.data() + next);
    hn::Store(first, d, x.data() + i);
  }
}

double weighted_l1(std::span<const double> x, const double* weights, size_t group) {
  const Tag<double> d;
  auto sum = hn::Zero(d);
  for (size_t i = 0; i < x.size(); i += kLanes<double>) {
    sum = hn::MulAdd(hn::Load(d, weights + i), load_moduli(x.data(), i, group), sum);
  }
  return sum_of(sum) / static_cast<double>(group);
}

// |y| − |x| = (y − x)·(y + x) / (|y| + |x|)
double weighted_l1_change(std::span<const double> x, const double* step, const double* weights,
                          size_t group) {
  const Tag<double> d;
  constexpr size_t kLine = padded<double>(1);
  auto sum = hn::Zero(d);
  for (size_t line = 0; line < x.size(); line += kLine) {
    alignas(kAlignment) double y[kLine];
    for (size_t i = 0; i < kLine; i += kLanes<double>) {
      hn::Store(hn::Add(hn::Load(d, x.data() + line + i), hn::Load(d, step + line + i)), d, y + i);
    }
    for (size_t i = 0; i < kLine; i += kLanes<double>) {
      const auto both = hn::Add(hn::Load(d, x.data() + line + i), hn::Load(d, y + i));
      const auto sizes = hn::Add(load_moduli(x.data(), line + i, group), load_moduli(y, i, group));
      // The floor keeps the ratio small where the squares of a complex modulus underflow.
      const auto direction = hn::Div(both, hn::Max(sizes, hn::Set(d, 1e-150)));
      sum = hn::MulAdd(hn::Mul(hn::Load(d, weights + line + i), hn::Load(d, step + line + i)),
                       direction, sum);
    }
  }
  return sum_of(sum);
}

void group_norms(View<const double> x, Domain domain, double* norms) {
  const Tag<double> d;
  const auto least = hn::Set(d, domain == Domain::nonnegative ? 0 : -HUGE_VAL);
  for (size_t col = 0; col < x.cols; ++col) {
    for (size_t i = 0; i < x.rows; i += kLanes<double>) {
      const auto own = hn::Max(hn::Load(d, &x(i, col)), least);
      hn::Store(hn::MulAdd(own, own, hn::Load(d, norms + i)), d, norms + i);
    }
  }
  if (domain == Domain::complex) {
    for (size_t i = 0; i < x.rows; i += 2) norms[i + 1] = norms[i] += norms[i + 1];
  }
  for (size_t i = 0; i < x.rows; i += kLanes<double>) {
    hn::Store(hn::Sqrt(hn::Load(d, norms + i)), d, norms + i);
  }
}

Peak weighted_peak(std::span<const double> x, const double* weights, Domain domain) {
  const Tag<double> d;
  auto best = hn::Zero(d);
  auto where = hn::Zero(d);
  auto position = hn::Iota(d, 0);
  for (size_t i = 0; i < x.size(); i += kLanes<double>) {
    const auto value = hn::Mul(load_sizes(x.data(), i, domain), hn::Load(d, weights + i));
    where = hn::IfThenElse(hn::Gt(value, best), position, where);
    best = hn::Max(best, value);
    position = hn::Add(position, hn::Set(d, kLanes<double>));
  }
  const auto peak = hn::MaxOfLanes(d, best);
  const auto first = hn::MinOfLanes(d, hn::IfThenElse(hn::Lt(best, peak), position, where));
  return {hn::GetLane(peak), static_cast<size_t>(hn::GetLane(first)) / group_of(domain)};
}

}  // namespace stela::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stela {

void soft_threshold(std::span<double> x, double scale, std::span<const double> steps,
                    std::span<const double> weights, Domain domain) {
  STELA_DISPATCH(soft_threshold)(x, scale, steps.data(), weights.data(), domain);
}

double weighted_l1(std::span<const double> x, std::span<const double> weights, size_t group) {
  return STELA_DISPATCH(weighted_l1)(x, weights.data(), group);
}

double weighted_l1_change(std::span<const double> x, std::span<const double> step,
                          std::span<const double> weights, size_t group) {
  return STELA_DISPATCH(weighted_l1_change)(x, step.data(), weights.data(), group);
}

Vector<> group_norms(View<const double> x, Domain domain) {
  Vector<> norms(x.rows);
  STELA_DISPATCH(group_norms)(x, domain, norms.begin());
  return norms;
}

Peak weighted_peak(std::span<const double> x, std::span<const double> weights, Domain domain) {
  return STELA_DISPATCH(weighted_peak)(x, weights.data(), domain);
}

}  // namespace stela
#endif
