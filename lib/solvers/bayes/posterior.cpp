#include "solvers/bayes/posterior.hpp"

#include <cmath>
#include <numbers>
#include <utility>

#include "linalg/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/bayes/posterior.cpp"
#include <hwy/foreach_target.h>
// Only after foreach_target.h.
#include <hwy/contrib/math/math-inl.h>

#include "linalg/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stela::HWY_NAMESPACE {

/// The log-odds of the slab are `odds` + |r|²·gain/(2·noise), and its mean is gain·r.
template <class T>
Moments denoise(std::span<const T> r, double noise, double gain, double odds, size_t group,
                T* mean) {
  const Tag<T> d;
  const auto all = [&](double value) HWY_ATTR { return hn::Set(d, static_cast<T>(value)); };
  auto nonzeros = hn::Zero(d);
  auto energy = hn::Zero(d);
  auto doubt = hn::Zero(d);
  auto squares = hn::Zero(d);
  auto change = hn::Zero(d);
  for (size_t i = 0; i < r.size(); i += kLanes<T>) {
    const auto size = load_moduli(r.data(), i, group);
    const auto against = hn::NegMulAdd(hn::Mul(size, size), all(gain / noise / 2), all(-odds));
    // The limits keep every product clear of overflow and of subnormals.
    const auto spike = hn::Exp(d, hn::Min(hn::Max(against, all(-40)), all(40)));
    const auto slab =
        hn::IfThenElseZero(hn::FirstN(d, r.size() - i), hn::Div(all(1), hn::Add(all(1), spike)));
    const auto if_slab = hn::Mul(all(gain), hn::Load(d, r.data() + i));
    const auto expected = hn::Mul(slab, if_slab);
    const auto step = hn::Sub(expected, hn::Load(d, mean + i));
    hn::Store(expected, d, mean + i);
    squares = hn::MulAdd(expected, expected, squares);
    change = hn::MulAdd(step, step, change);
    nonzeros = hn::Add(nonzeros, slab);
    energy = hn::MulAdd(expected, if_slab, energy);
    doubt = hn::MulAdd(hn::Mul(expected, if_slab), hn::Mul(slab, spike), doubt);
  }
  const double within = sum_of(nonzeros) * gain * noise;
  return {sum_of(nonzeros), sum_of(energy) + within, sum_of(doubt) + within, sum_of(squares),
          sum_of(change)};
}

template <class T>
WienerSums wiener_filter(std::span<const T> y, const T* s, double prior, double noise, T* mean) {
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
namespace stela {
namespace {

/// Given the slab, x/spread is a normal of mean t and variance 1, cut off below zero.
template <class T>
Moments denoise_nonnegative(std::span<const T> r, double noise, double gain, double odds, T* mean) {
  const double spread = std::sqrt(gain * noise);
  const double spike_weight = std::exp(-odds);
  Moments sums;
  for (size_t j = 0; j < r.size(); ++j) {
    const double t = std::max(gain * r[j] / spread, -20.0);
    const double bell = std::exp(-std::min(t * t / 2, 300.0));
    const double mass = std::erfc(-t / std::numbers::sqrt2);
    const double spike = spike_weight * bell;
    const double slab = mass / (mass + spike);
    const double lift = std::numbers::inv_sqrtpi * std::numbers::sqrt2 * bell / mass;
    const double if_slab = spread * (t + lift);
    const double within = spread * spread * (1 - lift * (t + lift));
    const T before = std::exchange(mean[j], static_cast<T>(slab * if_slab));
    sums.size += std::pow(mean[j], 2);
    sums.change += std::pow(mean[j] - before, 2);
    sums.nonzeros += slab;
    sums.energy += slab * (if_slab * if_slab + within);
    sums.variance += slab * (spike / (mass + spike) * if_slab * if_slab + within);
  }
  return sums;
}

/// The slab's mean over r, and its log-odds at r = 0.
std::pair<double, double> slab_of(const SpikeAndSlab& prior, double noise) {
  const double rest = noise / (prior.variance + noise);
  const double height = prior.domain == Domain::complex ? rest : std::sqrt(rest);
  return {prior.variance / (prior.variance + noise),
          std::log(prior.rate / (1 - prior.rate) * height)};
}

}  // namespace

template <class T>
Moments denoise(std::span<const T> r, double noise, const SpikeAndSlab& prior, std::span<T> mean) {
  const size_t group = group_of(prior.domain);
  const auto [gain, odds] = slab_of(prior, noise);
  return prior.domain == Domain::nonnegative
             ? denoise_nonnegative(r, noise, gain, odds, mean.data())
             : STELA_DISPATCH(denoise<T>)(r, noise, gain, odds, group, mean.data());
}

template <class T>
double log_marginal(std::span<const T> r, double noise, const SpikeAndSlab& prior) {
  const size_t group = group_of(prior.domain);
  const auto [gain, odds] = slab_of(prior, noise);
  double sum = 0;
  for (size_t j = 0; j < r.size(); j += group) {
    const double square = double{r[j]} * r[j] + (group == 2 ? double{r[j + 1]} * r[j + 1] : 0);
    const double spike = -square / noise / 2;
    double slab = odds - square / (prior.variance + noise) / 2;
    if (prior.domain == Domain::nonnegative)
      slab += std::log(std::erfc(-r[j] * std::sqrt(gain / noise / 2)));
    sum += std::max(spike, slab) + std::log(1 + std::exp(-std::abs(spike - slab)));
  }
  const auto reals = static_cast<double>(r.size());
  return sum + reals * (std::log1p(-prior.rate) / static_cast<double>(group) - std::log(noise) / 2);
}

template <class T>
WienerSums wiener_filter(std::span<const T> y, std::span<const T> s, double prior, double noise,
                         std::span<T> mean) {
  return STELA_DISPATCH(wiener_filter<T>)(y, s.data(), prior, noise, mean.data());
}

template Moments denoise(std::span<const float>, double, const SpikeAndSlab&, std::span<float>);
template Moments denoise(std::span<const double>, double, const SpikeAndSlab&, std::span<double>);
template double log_marginal(std::span<const float>, double, const SpikeAndSlab&);
template double log_marginal(std::span<const double>, double, const SpikeAndSlab&);
template WienerSums wiener_filter(std::span<const float>, std::span<const float>, double, double,
                                  std::span<float>);
template WienerSums wiener_filter(std::span<const double>, std::span<const double>, double, double,
                                  std::span<double>);

}  // namespace stela
#endif
