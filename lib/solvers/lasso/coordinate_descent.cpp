#include "solvers/lasso/coordinate_descent.hpp"

#include <array>
#include <cmath>
#include <utility>

#include "linalg/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/lasso/coordinate_descent.cpp"
#include <hwy/foreach_target.h>

#include "linalg/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stela::HWY_NAMESPACE {

/// Scales the entries of `gram` outside its first `known` rows and columns.
void copy_cosines(View<const double> gram, std::span<const double> scales, size_t known,
                  View<float> cosines) {
  const Tag<double> d;
  const hn::Rebind<float, Tag<double>> narrow;
  for (size_t col = 0; col < scales.size(); ++col) {
    const size_t first = col < known ? known / kLanes<double> * kLanes<double> : 0;
    for (size_t row = first; row < scales.size(); row += kLanes<double>) {
      const auto scale = hn::Mul(hn::Set(d, scales[col]), hn::Load(d, scales.data() + row));
      hn::Store(hn::DemoteTo(narrow, hn::Mul(scale, hn::Load(d, &gram(row, col)))), narrow,
                &cosines(row, col));
    }
  }
}

/// Moves a real coefficient to its minimum, or past it, and returns the step.
template <bool kBounded>
HWY_INLINE float step_real(const lasso::Coordinate& own, double& x, double correlation,
                           float change, float stretch) {
  // The next coordinate waits for this step, so the usual case, where x meets no kink, takes a
  // single operation on `change`.
  const auto bias = static_cast<float>(correlation - std::copysign(own.penalty, x));
  const float step = stretch * change + stretch * bias;
  const double room = kBounded ? std::min(own.bounds.upper - x, x - own.bounds.lower) : 0;
  if (std::abs(step) < (kBounded ? std::min(std::abs(x), room) : std::abs(x))) {
    x += step;
    return step;
  }
  const double z = x + correlation + change;
  const double excess = std::abs(z) - own.penalty;
  if (excess <= 0 && x == 0) return 0;
  double best = excess > 0 ? std::copysign(excess, z) : 0;
  if constexpr (kBounded) best = std::clamp(best, own.bounds.lower, own.bounds.upper);
  return static_cast<float>(best - std::exchange(x, best));
}

/// Each sweep returns the largest violation that it met, times its strictness.
template <bool kBounded>
double sweep_reals(lasso::UnitProblem& unit, float stretch) {
  const Tag<float> d;
  const size_t size = unit.x.size();
  const View<const float> cosines = unit.cosines;
  const lasso::Coordinate* const coordinates = unit.coordinates.data();
  const double* const correlation = unit.correlation.data();
  double* const x = unit.x.data();
  float* const change = &unit.change(0, 0);
  double worst = 0;
  for (size_t j = 0; j < size; ++j) {
    const float step =
        step_real<kBounded>(coordinates[j], x[j], correlation[j], change[j], stretch);
    if (step == 0) continue;
    worst = std::max(worst, std::abs(step) * coordinates[j].strictness);
    const float* const column = &cosines(0, j);
    for (size_t i = 0; i < size; i += kLanes<float>) {
      hn::Store(hn::NegMulAdd(hn::Set(d, step), hn::Load(d, column + i), hn::Load(d, change + i)),
                d, change + i);
    }
  }
  return worst / stretch;
}

/// A group has kGroup rows, and one column unless kWide.
template <size_t kGroup, bool kWide>
double sweep_groups(lasso::UnitProblem& unit, float stretch) {
  const Tag<float> d;
  const View<const float> cosines = unit.cosines;
  const View<float> change = unit.change;
  const size_t width = kWide ? change.cols : 1;
  const size_t reals = kGroup * width;
  std::conditional_t<kWide, std::vector<double>, std::array<double, kGroup>> z{};
  if constexpr (kWide) z.resize(reals);
  double worst = 0;
  for (size_t member = 0; member < unit.coordinates.size(); ++member) {
    const lasso::Coordinate& own = unit.coordinates[member];
    const size_t first = member * kGroup;
    double* const x = &unit.x[member * reals];
    const double* const correlation = &unit.correlation[member * reals];
    double square = 0;
    for (size_t k = 0; k < reals; ++k) {
      z[k] = x[k] + correlation[k] + change(first + k % kGroup, k / kGroup);
      if constexpr (kGroup == 1) z[k] = std::max(z[k], own.bounds.lower);
      square += z[k] * z[k];
    }
    const double kept =
        square > own.penalty * own.penalty ? 1 - own.penalty / std::sqrt(square) : 0;
    double way = 0;
    for (size_t k = 0; k < reals; ++k) {
      z[k] = kept * z[k] - x[k];
      way += z[k] * z[k];
    }
    if (way == 0) continue;
    worst = std::max(worst, way * own.strictness * own.strictness);
    // Only a step that is short beside ‖x‖ is stretched, to stay clear of the kink at zero.
    const double length = way < kept * kept * square ? stretch : 1;
    for (size_t col = 0; col < width; ++col) {
      float steps[kGroup];
      for (size_t part = 0, k = col * kGroup; part < kGroup; ++part, ++k) {
        const double step =
            kGroup == 1 ? std::max(length * z[k], own.bounds.lower - x[k]) : length * z[k];
        x[k] += step;
        steps[part] = static_cast<float>(step);
      }
      for (size_t i = 0; i < change.rows; i += kLanes<float>) {
        auto sum = hn::Load(d, &change(i, col));
        for (size_t part = 0; part < kGroup; ++part) {
          sum = hn::NegMulAdd(hn::Set(d, steps[part]), hn::Load(d, &cosines(i, first + part)), sum);
        }
        hn::Store(sum, d, &change(i, col));
      }
    }
  }
  return std::sqrt(worst);
}

double sweep(lasso::UnitProblem& unit, size_t group, bool bounded, float stretch) {
  if (unit.change.cols() == 1) {
    if (group == 2) return sweep_groups<2, false>(unit, stretch);
    return bounded ? sweep_reals<true>(unit, stretch) : sweep_reals<false>(unit, stretch);
  }
  return group == 1 ? sweep_groups<1, true>(unit, stretch) : sweep_groups<2, true>(unit, stretch);
}

}  // namespace stela::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stela::lasso {

bool CoordinateDescent::run(Subproblem& sub, size_t most_sweeps, double overshoot) {
  const size_t group = sub.group();
  const size_t size = sub.x.rows();
  const size_t width = sub.x.cols();
  const bool bounded = sub.problem->penalty.is_bounded();
  const auto for_each_real = [&](const auto& visit) {
    if (group * width == 1) {  // the same, without the overhead of the inner loops
      for (size_t j = 0; j < size; ++j) visit(j, j, 0, j);
      return;
    }
    for (size_t member = 0, index = 0; member < sub.size(); ++member) {
      for (size_t col = 0; col < width; ++col) {
        for (size_t j = member * group; j < (member + 1) * group; ++j)
          visit(member, j, col, index++);
      }
    }
  };
  inverse_norms_.reset(size);
  unit_.coordinates.resize(sub.size());
  for (size_t member = 0; member < sub.size(); ++member) {
    const auto& [norm, penalty, strictness, bounds] = sub.coordinates[member];
    const double inverse = inverse_norms_[member * group + group - 1] = 1 / norm;
    inverse_norms_[member * group] = inverse;
    unit_.coordinates[member] = {
        1, penalty * inverse, strictness * norm, {bounds.lower * norm, bounds.upper * norm}};
  }
  unit_.x.resize(size * width);
  unit_.correlation.resize(size * width);
  for_each_real([&](size_t member, size_t j, size_t col, size_t index) {
    unit_.x[index] = sub.x(j, col) * sub.coordinates[member].norm;
    unit_.correlation[index] = sub.correlation(j, col) * inverse_norms_[j];
  });
  make_room(unit_.cosines, size);
  STELA_DISPATCH(copy_cosines)(sub.gram, inverse_norms_, std::exchange(copied_, size),
                               unit_.cosines);

  unit_.change.reset(size, width);
  bool converged = false;
  for (size_t count = 0; count < most_sweeps && !converged; ++count) {
    converged =
        STELA_DISPATCH(sweep)(unit_, group, bounded, static_cast<float>(1 + overshoot)) <= 1;
  }
  for_each_real([&](size_t, size_t j, size_t col, size_t index) {
    sub.x(j, col) = unit_.x[index] * inverse_norms_[j];
  });
  // An x on a bound must be exactly there. Those of a wider group are at zero, which is exact.
  for (size_t j = 0; bounded && width == 1 && j < size; ++j) {
    const Interval& scaled = unit_.coordinates[j].bounds;
    const auto [lower, upper] = sub.coordinates[j].bounds;
    const double inside = std::clamp(sub.x(j, 0), lower, upper);
    sub.x(j, 0) = unit_.x[j] <= scaled.lower ? lower : unit_.x[j] >= scaled.upper ? upper : inside;
  }
  return converged;
}

}  // namespace stela::lasso
#endif
