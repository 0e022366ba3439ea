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
template <Domain kDomain>
HWY_INLINE float step_real(UnitCoordinate& own, float change, float stretch) {
  // The next coordinate waits for this step, so the usual case, where x keeps its sign, takes a
  // single operation on `change`.
  const auto bias = static_cast<float>(own.correlation[0] - std::copysign(own.penalty, own.x[0]));
  const float step = stretch * change + stretch * bias;
  if (std::abs(step) < std::abs(own.x[0])) {
    own.x[0] += step;
    return step;
  }
  const double z = own.x[0] + own.correlation[0] + change;
  const double excess = (kDomain == Domain::real ? std::abs(z) : z) - own.penalty;
  if (excess <= 0 && own.x[0] == 0) return 0;
  const double best = excess > 0 ? std::copysign(excess, z) : 0;
  return static_cast<float>(best - std::exchange(own.x[0], best));
}

HWY_INLINE std::array<float, 2> step_complex(UnitCoordinate& own, const float* change,
                                             float stretch) {
  const double z[2] = {own.x[0] + own.correlation[0] + change[0],
                       own.x[1] + own.correlation[1] + change[1]};
  const double square = z[0] * z[0] + z[1] * z[1];
  const double kept = square > own.penalty * own.penalty ? 1 - own.penalty / std::sqrt(square) : 0;
  const double way[2] = {kept * z[0] - own.x[0], kept * z[1] - own.x[1]};
  // Only a step that is short beside |x| is stretched, to stay clear of the kink at zero.
  const double length = way[0] * way[0] + way[1] * way[1] < kept * kept * square ? stretch : 1;
  own.x[0] += length * way[0];
  own.x[1] += length * way[1];
  return {static_cast<float>(length * way[0]), static_cast<float>(length * way[1])};
}

/// Returns the largest violation that it met, times its strictness.
template <Domain kDomain>
double sweep(View<const float> cosines, std::span<UnitCoordinate> coordinates, float stretch,
             float* change) {
  const Tag<float> d;
  constexpr size_t group = group_of(kDomain);
  const size_t size = group * coordinates.size();
  double worst = 0;
  const auto spread = [&](size_t j, float step) HWY_ATTR {
    if (step == 0) return;
    worst = std::max(worst, std::abs(step) * coordinates[j / group].strictness);
    const float* const column = &cosines(0, j);
    for (size_t i = 0; i < size; i += kLanes<float>) {
      hn::Store(hn::NegMulAdd(hn::Set(d, step), hn::Load(d, column + i), hn::Load(d, change + i)),
                d, change + i);
    }
  };
  for (size_t j = 0; j < size; j += group) {
    if constexpr (kDomain == Domain::complex) {
      const std::array step = step_complex(coordinates[j / 2], change + j, stretch);
      spread(j, step[0]);
      spread(j + 1, step[1]);
    } else {
      spread(j, step_real<kDomain>(coordinates[j], change[j], stretch));
    }
  }
  return worst / stretch;
}

}  // namespace stela::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stela {

bool CoordinateDescent::run(View<const double> gram, std::span<const Coordinate> coordinates,
                            const Plan& plan, std::span<const double> correlation,
                            std::span<double> x) {
  const size_t group = group_of(plan.domain);
  inverse_norms_.reset(x.size());
  units_.resize(coordinates.size());
  for (size_t i = 0; i < units_.size(); ++i) {
    const Coordinate& own = coordinates[i];
    const double inverse = 1 / own.norm;
    units_[i] = {.penalty = own.penalty * inverse, .strictness = own.strictness * own.norm};
    for (size_t part = 0; part < group; ++part) {
      inverse_norms_[i * group + part] = inverse;
      units_[i].x[part] = x[i * group + part] * own.norm;
      units_[i].correlation[part] = correlation[i * group + part] * inverse;
    }
  }
  make_room(cosines_, x.size());
  STELA_DISPATCH(copy_cosines)(gram, inverse_norms_, std::exchange(copied_, x.size()), cosines_);

  const auto sweep = plan.domain == Domain::real      ? STELA_DISPATCH(sweep<Domain::real>)
                     : plan.domain == Domain::complex ? STELA_DISPATCH(sweep<Domain::complex>)
                                                      : STELA_DISPATCH(sweep<Domain::nonnegative>);
  change_.reset(x.size());
  bool converged = false;
  for (size_t count = 0; count < plan.most_sweeps && !converged; ++count) {
    converged =
        sweep(cosines_, units_, static_cast<float>(1 + plan.overshoot), change_.begin()) <= 1;
  }
  for (size_t i = 0; i < units_.size(); ++i) {
    for (size_t part = 0; part < group; ++part) {
      x[i * group + part] = units_[i].x[part] * inverse_norms_[i * group + part];
    }
  }
  return converged;
}

}  // namespace stela
#endif
