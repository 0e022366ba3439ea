#include "solvers/bayes/flip_rates.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "linalg/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/bayes/flip_rates.cpp"
#include <hwy/foreach_target.h>
// Only after foreach_target.h.
#include <hwy/contrib/math/math-inl.h>

#include "solvers/bayes/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stela::HWY_NAMESPACE {

using Terms = bayes::FlipRates::Terms;

/// The gain and volume of each coefficient, as if none were in the support.
void joining_terms(const bayes::SupportFit& fit, bayes::Coefficient coefficient,
                   const double* ridges, Terms& terms) {
  const Tag<double> d;
  const hn::Rebind<float, Tag<double>> narrow;
  const View<const double> pulls = fit.pulls;
  for (size_t i = 0; i < pulls.rows; i += kLanes<double>) {
    const auto ridge = hn::Load(d, ridges + i);
    const auto share = hn::Load(d, &fit.unexplained[i]);
    auto allowed = hn::And(hn::FirstN(d, pulls.rows - i),
                           hn::Gt(hn::Add(share, ridge), all<double>(fit.kLeastPivot)));
    if (coefficient.nonneg) {
      auto sum = hn::Zero(d);
      for (size_t col = 0; col < pulls.cols; ++col) sum = hn::Add(sum, hn::Load(d, &pulls(i, col)));
      allowed = hn::And(allowed, hn::Gt(sum, hn::Zero(d)));
    }
    const auto pivot = hn::Add(hn::Max(share, hn::Zero(d)), ridge);
    const auto pull = load_energies(pulls, i, coefficient.group);
    const auto left =
        hn::Max(hn::MulSub(pivot, all<double>(fit.rest), pull), hn::Mul(pull, all<double>(1e-15)));
    const auto gain = hn::IfThenElse(allowed, hn::Div(pull, left), all<double>(-1));
    const auto volume = hn::IfThenElse(allowed, hn::Div(pivot, ridge), all<double>(1));
    hn::Store(hn::DemoteTo(narrow, gain), narrow, &terms.gains[i]);
    hn::Store(hn::DemoteTo(narrow, volume), narrow, &terms.volumes[i]);
  }
}

/// Takes log₂ of the prior odds and of c, to join and to leave. Returns log₂ of the largest rate.
double rates_of(Terms& terms, double half, double rows, std::array<double, 2> priors,
                std::array<double, 2> trials) {
  const Tag<float> d;
  const size_t count = terms.rates.size();
  const auto barred = all<float>(-1e30);
  auto top = barred;
  for (size_t i = 0; i < count; i += kLanes<float>) {
    const auto gain = hn::Load(d, &terms.gains[i]);
    const auto volume = hn::Load(d, &terms.volumes[i]);
    const auto leaves = hn::Lt(volume, hn::Zero(d));
    const auto either = [&](std::array<double, 2> values) HWY_ATTR {
      return hn::IfThenElse(leaves, all<float>(values[1]), all<float>(values[0]));
    };
    const auto evidence = hn::MulSub(all<float>(rows), hn::Log1p(d, hn::Max(gain, hn::Zero(d))),
                                     hn::Log(d, hn::Abs(volume)));
    const auto odds = hn::MulAdd(all<float>(half * std::numbers::log2e), evidence, either(priors));
    const auto trial = hn::MulAdd(either({0.5, -0.5}), odds, either(trials));
    const auto allowed = hn::And(hn::FirstN(d, count - i), hn::Ge(gain, hn::Zero(d)));
    const auto rate =
        hn::IfThenElse(allowed, hn::Max(trial, hn::IfThenZeroElse(leaves, odds)), barred);
    hn::Store(rate, d, &terms.rates[i]);
    top = hn::Max(top, rate);
  }
  top = hn::MaxOfLanes(d, top);
  const size_t stride = terms.sums.size();
  for (size_t lane = 0; lane < stride; lane += kLanes<float>) {
    auto sum = hn::Zero(d);
    for (size_t i = lane; i < count; i += stride) {
      const auto rate = rough_exp2<float>(hn::Sub(hn::Load(d, &terms.rates[i]), top));
      hn::Store(rate, d, &terms.rates[i]);
      sum = hn::Add(sum, rate);
    }
    hn::Store(sum, d, &terms.sums[lane]);
  }
  return hn::GetLane(top);
}

}  // namespace stela::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stela::bayes {
namespace {

/// c is this times the root of the prior odds, so that trials keep pace with swaps at any N.
constexpr double kTrials = 5;

/// The last positive entry, of every `stride` from `first`, before their sum passes `target`.
/// `target` becomes what is left for that entry.
size_t find_passing(std::span<const float> values, size_t first, size_t stride, double& target) {
  size_t found = first;
  for (size_t i = first; i < values.size(); i += stride) {
    if (values[i] == 0) continue;
    found = i;
    if (target < values[i]) break;
    target -= values[i];
  }
  return found;
}

}  // namespace

void FlipRates::compute(const SupportFit& fit, const Regression& regression,
                        std::span<const double> ridges, size_t least) {
  const Coefficient& coefficient = regression.coefficient();
  group_ = coefficient.group;
  if (terms_.rates.size() != ridges.size()) {
    for (Vector<float>* vector : {&terms_.gains, &terms_.volumes, &terms_.rates})
      vector->reset(ridges.size());
    terms_.sums.reset(padded<float>(1));
  }
  const size_t size = fit.support.size() / group_;
  if (size < regression.most()) {
    STELA_DISPATCH(joining_terms)(fit, coefficient, ridges.data(), terms_);
  } else {
    std::ranges::fill(terms_.gains, -1);
  }
  for (size_t place = 0; place < fit.support.size(); place += group_) {
    const double energy = fit.energy(place, group_);
    const size_t row = fit.support[place];
    const double spread = fit.spreads[place];
    const auto gain = static_cast<float>(size > least ? energy / (spread * fit.rest) : -1);
    const auto volume = static_cast<float>(std::max(1 / (ridges[row] * spread), 1.0));
    for (size_t i = row; i < row + group_; ++i) {
      terms_.gains[i] = gain;
      terms_.volumes[i] = -volume;
    }
  }

  // With a uniform prior on the rate of nonzeros, the odds of one more. Half a Gaussian is twice as
  // high as a whole one.
  const auto prior = [&](size_t others) {
    return std::log2(static_cast<double>((others + 1) * (coefficient.nonneg ? 2 : 1)) /
                     static_cast<double>(std::max<size_t>(ridges.size() / group_ - others, 1)));
  };
  const std::array priors{prior(size), prior(std::max<size_t>(size, 1) - 1)};
  const auto trial = [](double odds) { return std::min(0.0, std::log2(kTrials) + odds / 2); };
  const double top = STELA_DISPATCH(rates_of)(terms_, coefficient.reals() / 2,
                                              regression.measurements() / coefficient.reals(),
                                              priors, {trial(priors[0]), trial(priors[1])});
  sum_ = std::accumulate(terms_.sums.begin(), terms_.sums.end(), 0.0);
  total_ = std::exp2(top) * sum_ / static_cast<double>(group_);
}

size_t FlipRates::pick(double share) const {
  double target = share * sum_;
  const size_t lane = find_passing(terms_.sums, 0, 1, target);
  return find_passing(terms_.rates, lane, terms_.sums.size(), target) / group_ * group_;
}

}  // namespace stela::bayes
#endif
