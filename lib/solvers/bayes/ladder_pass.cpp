#define STELA_REGISTER_BLOCKS
#include "solvers/bayes/ladder_pass.hpp"

#include <cmath>

#include "linalg/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/bayes/ladder_pass.cpp"
#include <hwy/foreach_target.h>
// Only after foreach_target.h.
#include <hwy/contrib/math/math-inl.h>

#include "solvers/bayes/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stela::HWY_NAMESPACE {

using bayes::LadderPass;

/// A vector for each rung.
template <class T>
struct PerRung {
  HWY_INLINE auto operator[](size_t rung) const {
    return hn::Load(Tag<T>(), lanes + rung * kLanes<T>);
  }
  HWY_INLINE void set(size_t rung, hn::Vec<Tag<T>> value) {
    hn::Store(value, Tag<T>(), lanes + rung * kLanes<T>);
  }
  alignas(kAlignment) T lanes[bayes::kRungs * kLanes<T>];
};

/// For a normal of mean t and variance 1, cut off below zero: returns twice its mass, over
/// exp(−t²/2) where t < 0, and sets the rise of its mean. The series is that of erfcc() in
/// Numerical Recipes, whose relative error is 1e-7.
template <class T, class V>
HWY_INLINE V cut_normal(V t, V& lift) {
  const Tag<T> d;
  const auto u = hn::Div(all<T>(1), hn::MulAdd(hn::Abs(t), all<T>(std::sqrt(0.125)), all<T>(1)));
  auto series = hn::Zero(d);
  for (const double term : {0.17087277, -0.82215223, 1.48851587, -1.13520398, 0.27886807,
                            -0.18628806, 0.09678418, 0.37409196, 1.00002368, -1.26551223})
    series = hn::MulAdd(series, u, all<T>(term));
  const auto tail = hn::Mul(u, hn::Exp(d, series));
  const auto above = hn::Max(t, hn::Zero(d));
  const auto bell = rough_exp2<T>(hn::Mul(hn::Mul(above, above), all<T>(-std::numbers::log2e / 2)));
  const auto mass =
      hn::IfThenElse(hn::Lt(t, hn::Zero(d)), tail, hn::NegMulAdd(bell, tail, all<T>(2)));
  lift = hn::Div(hn::Mul(bell, all<T>(std::sqrt(2 / std::numbers::pi))), mass);
  return mass;
}

/// That t for a rung. Further down, its moments would be lost to rounding.
template <class T>
HWY_INLINE auto standard_mean(const LadderPass<T>& pass, size_t rung, size_t i, size_t col) {
  const auto per_unit = all<T>(std::sqrt(pass.rungs[rung].keep / pass.noise));
  return hn::Max(hn::Mul(hn::Load(Tag<T>(), &pass.r(i, col)), per_unit), all<T>(-20));
}

/// log₂ of each half-Gaussian rung's weight. Every rung pays the same for a negative entry.
template <class T>
HWY_INLINE void weigh_nonnegative(const LadderPass<T>& pass, size_t i, PerRung<T>& weights) {
  const Tag<T> d;
  auto energy = hn::Zero(d);
  for (size_t col = 0; col < pass.r.cols; ++col) {
    const auto above = hn::Max(hn::Load(d, &pass.r(i, col)), hn::Zero(d));
    energy = hn::MulAdd(above, above, energy);
  }
  for (size_t rung = 0; rung < pass.rungs.size(); ++rung) {
    auto sum =
        hn::NegMulAdd(all<T>(pass.rungs[rung].slope), energy, all<T>(pass.rungs[rung].level));
    for (size_t col = 0; rung > 0 && col < pass.r.cols; ++col) {
      auto lift = hn::Zero(d);
      sum = hn::Add(sum, hn::Log2(d, cut_normal<T>(standard_mean(pass, rung, i, col), lift)));
    }
    weights.set(rung, sum);
  }
}

/// Returns the posterior mean of one column's vector, and adds to its variance.
template <class T, class V>
HWY_INLINE V mean_nonnegative(const LadderPass<T>& pass, size_t i, size_t col,
                              const PerRung<T>& weights, V unit, V& variance) {
  PerRung<T> means;
  auto mean = hn::Zero(Tag<T>());
  auto doubt = mean;
  means.set(0, mean);
  for (size_t rung = 1; rung < pass.rungs.size(); ++rung) {
    const double spread = pass.rungs[rung].keep * pass.noise;
    const auto t = standard_mean(pass, rung, i, col);
    auto lift = t;
    cut_normal<T>(t, lift);
    const auto shifted = hn::Add(t, lift);
    means.set(rung, hn::Mul(shifted, all<T>(std::sqrt(spread))));
    mean = hn::MulAdd(weights[rung], means[rung], mean);
    doubt = hn::MulAdd(hn::Mul(weights[rung], all<T>(spread)),
                       hn::NegMulAdd(lift, shifted, all<T>(1)), doubt);
  }
  mean = hn::Mul(mean, unit);
  for (size_t rung = 0; rung < pass.rungs.size(); ++rung) {
    const auto apart = hn::Sub(means[rung], mean);
    doubt = hn::MulAdd(hn::Mul(weights[rung], apart), apart, doubt);
  }
  variance = hn::MulAdd(doubt, unit, variance);
  return mean;
}

/// Each vector's work is one long chain, so those of a cache line go through it together.
template <class T>
constexpr size_t kTogether = padded<T>(1) / kLanes<T>;

template <class T, class Action>
HWY_INLINE void each_vector(Action action) {
#pragma GCC unroll 4
  for (size_t v = 0; v < kTogether<T>; ++v) action(v);
}

/// What some vectors of r say of the rungs, each up to a factor: their weights, and the sums of
/// those times a rung's keep, its loss, and both.
template <class T>
struct Evidence {
  using Vectors = hn::Vec<Tag<T>>[kTogether<T>];

  HWY_INLINE Evidence(const LadderPass<T>& pass, size_t first, PerRung<T>* weights) {
    const Tag<T> d;
    const bool nonneg = pass.coefficient.nonneg;
    Vectors top;
    each_vector<T>([&](size_t v) HWY_ATTR {
      energy[v] = load_energies(pass.r, first + v * kLanes<T>, pass.coefficient.group);
      if (nonneg) weigh_nonnegative(pass, first + v * kLanes<T>, weights[v]);
      top[v] = all<T>(-1e37);
      keep[v] = loss[v] = both[v] = hn::Zero(d);
    });
    for (size_t i = 0; i < pass.rungs.size(); ++i) {
      each_vector<T>([&, rung = pass.rungs[i]](size_t v) HWY_ATTR {
        if (!nonneg)
          weights[v].set(i,
                         hn::NegMulAdd(hn::Set(d, rung.slope), energy[v], hn::Set(d, rung.level)));
        top[v] = hn::Max(top[v], weights[v][i]);
      });
    }
    for (size_t i = 0; i < pass.rungs.size(); ++i) {
      each_vector<T>([&, rung = pass.rungs[i]](size_t v) HWY_ATTR {
        const auto weight = rough_exp2<T>(hn::Sub(weights[v][i], top[v]));
        const auto kept = hn::Mul(weight, hn::Set(d, rung.keep));
        weights[v].set(i, weight);
        keep[v] = hn::Add(keep[v], kept);
        loss[v] = hn::MulAdd(weight, hn::Set(d, rung.loss), loss[v]);
        both[v] = hn::MulAdd(kept, hn::Set(d, rung.loss), both[v]);
      });
    }
  }

  Vectors energy, keep, loss, both;
};

template <class T>
HWY_FLATTEN void climb_rungs(const LadderPass<T> pass, bayes::LadderSums& sums) {
  const Tag<T> d;
  const size_t rungs = pass.rungs.size();
  const bayes::Coefficient coefficient = pass.coefficient;
  const auto row_noise = all<T>(pass.noise * coefficient.width);
  const auto per_group = all<T>(1.0 / coefficient.group);
  PerRung<T> weights[kTogether<T>];
  PerRung<T> counts;
  for (size_t rung = 0; rung < rungs; ++rung) counts.set(rung, hn::Zero(d));
  auto variance = hn::Zero(d);
  auto size = variance;
  auto change = variance;
  for (size_t first = 0; first < pass.r.rows; first += padded<T>(1)) {
    const Evidence<T> evidence(pass, first, weights);
    typename Evidence<T>::Vectors units;
    each_vector<T>([&](size_t v) HWY_ATTR {
      const size_t i = first + v * kLanes<T>;
      const auto total = hn::Add(evidence.keep[v], evidence.loss[v]);
      const auto unit = units[v] = hn::IfThenElseZero(
          hn::FirstN(d, pass.r.rows - std::min(i, pass.r.rows)), hn::Div(all<T>(1), total));
      if (pass.nonzero != nullptr)
        hn::Store(hn::Mul(hn::Max(hn::Sub(total, weights[v][0]), hn::Zero(d)), unit), d,
                  pass.nonzero + i);

      const auto keep = hn::Mul(evidence.keep[v], unit);
      if (!coefficient.nonneg) {
        // The variance of `keep` among the rungs, in a form that keeps its digits near 0 and 1.
        const auto spread = hn::Mul(hn::MulSub(keep, evidence.loss[v], evidence.both[v]), unit);
        variance = hn::MulAdd(keep, row_noise, variance);
        variance = hn::MulAdd(hn::Mul(spread, per_group), evidence.energy[v], variance);
      }
      for (size_t col = 0; col < pass.r.cols; ++col) {
        const auto mean = coefficient.nonneg
                              ? mean_nonnegative(pass, i, col, weights[v], unit, variance)
                              : hn::Mul(keep, hn::Load(d, &pass.r(i, col)));
        const auto step = hn::Sub(mean, hn::Load(d, &pass.mean(i, col)));
        hn::Store(mean, d, &pass.mean(i, col));
        size = hn::MulAdd(mean, mean, size);
        change = hn::MulAdd(step, step, change);
      }
    });
    for (size_t rung = 0; rung < rungs; ++rung) {
      auto count = counts[rung];
      each_vector<T>([&](size_t v)
                         HWY_ATTR { count = hn::MulAdd(weights[v][rung], units[v], count); });
      counts.set(rung, count);
    }
  }
  sums.moments = {sum_of(variance), sum_of(size), sum_of(change)};
  for (size_t rung = 0; rung < rungs; ++rung) sums.counts[rung] = sum_of(counts[rung]);
}

}  // namespace stela::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stela::bayes {

template <class T>
void climb(const LadderPass<T>& pass, LadderSums& sums) {
  STELA_DISPATCH(climb_rungs<T>)(pass, sums);
}

template void climb(const LadderPass<float>&, LadderSums&);
template void climb(const LadderPass<double>&, LadderSums&);

}  // namespace stela::bayes
#endif
