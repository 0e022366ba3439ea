#include "solvers/bayes/walk.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <utility>

#include "linalg/vectors.hpp"

namespace stela::bayes {
namespace {

/// A g this large leaves a coefficient as free as float64 can tell.
constexpr double kMostVariance = 1e30;
/// The rate of drawing new variances. That costs as much as a flip of every nonzero, each of which
/// leaves at a rate of one or more.
constexpr double kRedrawRate = 0.5;
/// A sweep has a step for each nonzero, and this many to look for new ones.
constexpr double kSpareSteps = 8;
/// The first support shrinks in levels, so many for each factor of e in its size.
constexpr size_t kLevelsPerFold = 12;
constexpr size_t kStepsPerLevel = 6;
constexpr size_t kLevelsPerRedraw = 4;
/// Meanwhile the scale is held up, so that a coefficient must earn this many nats more. The useless
/// ones would otherwise pull the scale down to where they cost nothing, and stay for long.
constexpr double kEntryFee = 3.5;
/// Sweeps that are not counted, over those that are.
constexpr double kBurnIn = 0.5;
constexpr double kSweepsPerDecade = 8;

double row_sum(const Matrix<double>& x, size_t row) {
  double sum = 0;
  for (size_t col = 0; col < x.cols(); ++col) sum += x(row, col);
  return sum;
}

}  // namespace

void Averages::reset(size_t rows, size_t cols) {
  x.reset(rows, cols);
  nonzero.reset(rows);
  size = noise = energy = score = squared_score = 0;
}

void Averages::add(double share, const Averages& other) {
  for (size_t col = 0; col < x.cols(); ++col)
    Vectors<double>::combine(1, x.column(col), share, other.x.column(col), x.column(col));
  Vectors<double>::combine(1, nonzero, share, other.nonzero, nonzero);
  for (const auto mean : {&Averages::size, &Averages::noise, &Averages::energy, &Averages::score,
                          &Averages::squared_score})
    this->*mean += share * other.*mean;
}

bool Walk::run(const Start& start, double sweeps, size_t ample, const Random& random,
               Averages& out) {
  random_ = random;
  limit_ = regression_.most() < ample ? regression_.most() : SIZE_MAX;
  const View<const double> shape = regression_.matched();
  Averages sums;
  sums.reset(shape.rows, shape.cols);
  out.reset(shape.rows, shape.cols);
  time_ = 0;
  regression_.set_haze(start.haze);
  bool fits = !grow(start) || size() < limit_;
  if (fits) shrink();
  fits = fits && clear(start.haze) && advance(kBurnIn * sweeps, nullptr) && advance(sweeps, &sums);
  if (!(time_ > 1e-100)) count(1, sums);
  out.add(1 / time_, sums);
  // The evidence is the mean log density plus the entropy (Gibbs's identity). Without that, the
  // empty support would beat many supports that share a larger probability.
  out.evidence = out.score;
  for (const double chance : out.nonzero)
    out.evidence -= chance > 0 ? chance * std::log(chance) : 0;
  return fits;
}

/// A walk from the empty support can stay at "all is noise", and one that adds only what pays can
/// stay at the wrong neighbours. So it starts from too many. Returns whether they all paid.
bool Walk::grow(const Start& start) {
  ridges_.reset(regression_.matched().rows);
  std::ranges::fill(ridges_, 1 / start.variance);
  least_ = start.size;
  for (State& state : states_) state.fit.refit(regression_, {}, ridges_);
  refit();
  bool paid = true;
  // Under --nonneg a new coefficient may push others out.
  for (size_t tries = 0; tries < 2 * least_ && size() < least_ && rates().total() > 0; ++tries) {
    paid = rates().total() > static_cast<double>(ridges_.size());
    flip(rates().pick(random_.uniform()));
    while (loosen()) refit();
  }
  return paid;
}

/// Raises the g of each coefficient so large that its shrinkage is much of the misfit, and would
/// hide the others. Redraws do that too, but only by a factor of M each. Returns whether it did.
bool Walk::loosen() {
  const SupportFit& now = fit();
  const size_t group = regression_.coefficient().group;
  bool loosened = false;
  for (size_t i = 0; i < now.support.size(); i += group) {
    const std::span ridges(&ridges_[now.support[i]], group);
    if (ridges[0] * now.energy(i, group) < now.rest / 4 || ridges[0] <= 1 / kMostVariance) continue;
    std::ranges::fill(ridges, ridges[0] / 1000);
    loosened = true;
  }
  return loosened;
}

/// Lowers the floor on the size of the support, until the walk stays clear of it.
void Walk::shrink() {
  constexpr size_t kClear = 3;
  const Coefficient& coefficient = regression_.coefficient();
  scale_ = least_scale_ =
      coefficient.least_variance() * std::exp(2 * kEntryFee / coefficient.reals());
  least_ = size();
  for (size_t level = 0; least_ > 0 && size() <= least_ + kClear; ++level) {
    const size_t drop = std::max<size_t>(least_ / kLevelsPerFold, 1);
    least_ -= drop;
    last_flip_.reset();
    rates().compute(fit(), regression_, ridges_, least_);
    if (level % kLevelsPerRedraw == 0) redraw_variances();
    for (size_t i = 0; i < kStepsPerLevel + 2 * drop; ++i) step(nullptr);
  }
  least_ = 0;
  least_scale_ = coefficient.least_variance();
  redraw_variances();
}

/// Without noise, many wrong columns can fit b to the last digit, and none of them can then leave.
/// So the haze lifts slowly, until the misfit that is left is the fit's own. The variances are
/// relative to the noise, and rise as it falls.
bool Walk::clear(double haze) {
  while (haze > 0) {
    least_rest_ = INFINITY;
    if (!advance(kSweepsPerDecade, nullptr)) return false;
    haze = regression_.haze() > least_rest_ / 10 ? haze / 10 : 0;
    regression_.set_haze(haze);
    scale_ = std::min(10 * scale_, kMostVariance);
    for (double& ridge : ridges_) ridge = std::max(ridge / 10, 1 / kMostVariance);
    refit();
  }
  return true;
}

/// Returns false as soon as the support reaches its limit.
bool Walk::advance(double sweeps, Averages* sums) {
  for (double done = 0; done < sweeps; done += 1 / (static_cast<double>(size()) + kSpareSteps)) {
    if (size() >= limit_) return false;
    step(sums);
  }
  return true;
}

/// Each state counts for the time that it is expected to last (Zhou and Smith, 2022).
void Walk::step(Averages* sums) {
  const double time = 1 / (rates().total() + kRedrawRate);
  if (sums != nullptr) count(time, *sums);
  least_rest_ = std::min(least_rest_, fit().rest);
  if (random_.uniform() < kRedrawRate * time) return redraw_variances();
  flip(rates().pick(random_.uniform()));
}

void Walk::flip(size_t coefficient) {
  const SupportFit& before = fit();
  now_ = 1 - now_;
  if (std::exchange(last_flip_, coefficient) == coefficient) return;
  fit().assign(before);
  fit().flip(regression_, coefficient, ridges_);
  if (regression_.coefficient().nonneg && drop_negatives(before)) last_flip_.reset();
  if (fit().is_worn()) return refit();
  rates().compute(fit(), regression_, ridges_, least_);
}

/// Moves x from where it was towards the new fit, and removes each coefficient that reaches zero
/// on the way, as Lawson and Hanson's NNLS does. Returns whether there was one.
bool Walk::drop_negatives(const SupportFit& before) {
  feasible_.resize(ridges_.size());
  const std::vector<size_t>& support = fit().support;
  for (const size_t row : support) feasible_[row] = 0;
  for (size_t i = 0; i < before.support.size(); ++i)
    feasible_[before.support[i]] = std::max(row_sum(before.x, i), 0.0);
  for (bool dropped = false;; dropped = true) {
    std::optional<size_t> first;
    double reach = INFINITY;
    for (size_t i = 0; i < support.size(); ++i) {
      const double from = feasible_[support[i]];
      const double to = row_sum(fit().x, i);
      if (to >= 0 || from / (from - to) >= reach) continue;
      reach = from / (from - to);
      first = support[i];
    }
    if (!first) return dropped;
    for (size_t i = 0; i < support.size(); ++i)
      feasible_[support[i]] = std::lerp(feasible_[support[i]], row_sum(fit().x, i), reach);
    fit().flip(regression_, *first, ridges_);
  }
}

/// Gibbs steps: the noise, x, each g of the support, the scale, and every other g.
void Walk::redraw_variances() {
  const Coefficient& coefficient = regression_.coefficient();
  const SupportFit& now = fit();
  const size_t reals = now.support.size();
  const double deviation = std::sqrt(now.rest / chi_square(regression_.measurements()));
  // The columns that Signal left out have a mean of zero, and add about their variance.
  energies_.assign(now.spreads.begin(), now.spreads.begin() + reals);
  for (double& energy : energies_) energy *= static_cast<double>(coefficient.width - now.x.cols());
  for (size_t col = 0; col < now.x.cols(); ++col) {
    draw_.resize(reals);
    for (size_t i = 0; i < reals; ++i) draw_[i] = now.x(i, col) / deviation;
    for (size_t m = 0; m < reals; ++m) {
      const double normal = random_.normal();
      for (size_t i = 0; i < reals; ++i) draw_[i] += normal * now.root.column(m)[i];
    }
    for (size_t i = 0; i < reals; ++i) energies_[i] += draw_[i] * draw_[i];
  }

  const size_t group = coefficient.group;
  draw_.clear();
  double sum = 0;
  for (size_t i = 0; i < reals; i += group) {
    const double energy = energies_[i] + (group == 2 ? energies_[i + 1] : 0);
    sum += draw_.emplace_back(chi_square(1 + coefficient.reals()) / (scale_ + energy));
  }
  const double scale =
      reals > 0 ? chi_square(static_cast<double>(size())) / sum
                : least_scale_ * std::pow(kMostVariance / least_scale_, random_.uniform());
  if (scale >= least_scale_ && scale <= kMostVariance) scale_ = scale;

  const auto set = [&](size_t first, double ridge) {
    ridges_[first] = ridges_[first + group - 1] = std::max(ridge, 1 / kMostVariance);
  };
  for (size_t first = 0; first < ridges_.size(); first += group)
    set(first, std::pow(random_.normal(), 2) / scale_);
  for (size_t i = 0; i < reals; i += group) set(now.support[i], draw_[i / group]);
  refit();
}

void Walk::refit() {
  const Coefficient& coefficient = regression_.coefficient();
  coefficients_.clear();
  for (size_t i = 0; i < fit().support.size(); i += coefficient.group)
    coefficients_.push_back(fit().support[i]);
  fit().refit(regression_, coefficients_, ridges_);
  if (coefficient.nonneg) drop_negatives(fit());
  last_flip_.reset();
  rates().compute(fit(), regression_, ridges_, least_);
}

void Walk::count(double time, Averages& sums) {
  const Coefficient& coefficient = regression_.coefficient();
  const SupportFit& now = fit();
  const auto width = static_cast<double>(coefficient.width);
  const double noise = now.rest / regression_.measurements();
  double energy = 0;
  for (size_t i = 0; i < now.support.size(); ++i) {
    sums.nonzero[now.support[i]] += time;
    energy += width * noise * now.spreads[i];
    for (size_t col = 0; col < now.x.cols(); ++col) {
      sums.x(now.support[i], col) += time * now.x(i, col);
      energy += now.x(i, col) * now.x(i, col);
    }
  }
  const auto nonzeros = static_cast<double>(size());
  const size_t left_out = (ridges_.size() - now.support.size()) / coefficient.group;
  const auto zeros = static_cast<double>(left_out);
  int sign = 0;
  const double score = lgamma_r(nonzeros + 1, &sign) + lgamma_r(zeros + 1, &sign) -
                       lgamma_r(nonzeros + zeros + 2, &sign) +
                       (coefficient.nonneg ? nonzeros * std::numbers::ln2 : 0) -
                       (width * now.log_det + regression_.measurements() * std::log(now.rest)) / 2;
  time_ += time;
  sums.size += time * nonzeros;
  sums.noise += time * noise;
  sums.energy += time * energy;
  sums.score += time * score;
  sums.squared_score += time * score * score;
}

double Walk::chi_square(double degrees) {
  struct Bits {
    using result_type = std::uint64_t;
    static constexpr result_type min() { return 0; }
    static constexpr result_type max() { return UINT64_MAX; }
    result_type operator()() { return random.bits(); }
    Random& random;
  } bits{random_};
  return std::chi_squared_distribution(degrees)(bits);
}

}  // namespace stela::bayes
