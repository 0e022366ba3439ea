#include "solvers/lasso/active_set.hpp"

#include <cmath>
#include <limits>
#include <numeric>

#include "linalg/gathered.hpp"
#include "linalg/vectors.hpp"

namespace stela::lasso {
namespace {

using V = Vectors<double>;

/// Added to the Hessian's diagonal, in proportion. Along a dependence among the columns, the Newton
/// step then runs until some coefficient reaches zero, which is the pivot of the simplex method.
constexpr double kRidge = 1e-12;

constexpr double kNever = std::numeric_limits<double>::infinity();

/// How fast the objective falls as a variable moves the way of its descent. At a kink that may be
/// negative; elsewhere the other way gains instead.
double gain(const Coordinate& own, double x, double descent) {
  const double up = x < own.bounds.upper ? descent - (x >= 0 ? own.penalty : -own.penalty) : 0;
  const double down = x > own.bounds.lower ? -descent - (x <= 0 ? own.penalty : -own.penalty) : 0;
  return std::max(up, down);
}

}  // namespace

void ActiveSet::clear() {
  active_.clear();
  signs_.clear();
  factor_.clear();
}

void ActiveSet::solve(const Quadratic& q) {
  admit_free(q);
  double before = kNever;  // the violation before the last step, if that was a full one
  int setbacks = 0;
  for (size_t budget = 100 + 20 * q.x.size(); budget > 0 && setbacks < 8; --budget) {
    const Violations worst = worst_violations(q);
    if (worst.inside <= 1 && worst.outside <= 1) return;
    const bool enters = active_.empty() ||
                        (worst.outside > 1 && worst.outside > 2 * worst.inside && before != kNever);
    if (enters) {
      append(q, worst.outsider);
    } else if (worst.inside >= before) {
      ++setbacks;  // rounding has the last word
    }
    const double length = newton_step(q);
    if (enters) setbacks = length > 0 ? 0 : setbacks + 1;
    before = length < 1 ? kNever : enters ? worst.outside : worst.inside;
  }
}

ActiveSet::Violations ActiveSet::worst_violations(const Quadratic& q) const {
  Violations worst;
  for (size_t j = 0; j < q.x.size(); ++j) {
    const double violation =
        gain(q.coordinates[j], q.x[j], q.descent[j]) * q.coordinates[j].strictness;
    if (signs_[j] != 0) {
      worst.inside = std::max(worst.inside, violation);
    } else if (violation > worst.outside) {
      worst.outside = violation;
      worst.outsider = j;
    }
  }
  return worst;
}

void ActiveSet::admit_free(const Quadratic& q) {
  signs_.resize(q.x.size());
  for (size_t j = 0; j < q.x.size(); ++j) {
    const Coordinate& own = q.coordinates[j];
    if (signs_[j] != 0) {
      if (q.x[j] != 0) signs_[j] = std::copysign(1, q.x[j]);
    } else if (q.x[j] > own.bounds.lower && q.x[j] < own.bounds.upper &&
               (q.x[j] != 0 || own.penalty == 0)) {
      append(q, j);
    }
  }
}

void ActiveSet::append(const Quadratic& q, size_t variable) {
  const double square = q.coordinates[variable].norm * q.coordinates[variable].norm;
  // A multiple of 11ᵀ changes no step that keeps the sum, and makes the Hessian definite wherever
  // it is so on those steps.
  if (active_.empty()) tie_ = q.keeps_sum ? square : 0;
  const double* const column = q.hessian.column(variable).data();
  coupling_.reset(active_.size());
  for (size_t i = 0; i < active_.size(); ++i) coupling_[i] = column[active_[i]] + tie_;
  factor_.append(coupling_, column[variable] + tie_ + kRidge * square, kRidge * square);
  active_.push_back(variable);
  signs_[variable] = std::copysign(1, q.x[variable] != 0 ? q.x[variable] : q.descent[variable]);
}

void ActiveSet::find_direction(const Quadratic& q) {
  direction_.reset(active_.size());
  hessian_columns_.resize(active_.size());
  for (size_t i = 0; i < active_.size(); ++i) {
    const size_t j = active_[i];
    direction_[i] = q.descent[j] - signs_[j] * q.coordinates[j].penalty;
    hessian_columns_[i] = q.hessian.column(j).data();
  }
  factor_.solve(direction_);
  if (q.keeps_sum) hold_sum(q);
}

/// Takes the multiplier of the sum out of the direction and of the descent.
void ActiveSet::hold_sum(const Quadratic& q) {
  const auto sum = [](const Vector<>& v) { return std::accumulate(v.begin(), v.end(), 0.0); };
  coupling_.reset(active_.size());
  std::ranges::fill(coupling_, 1);
  factor_.solve(coupling_);
  const double multiplier = sum(direction_) / sum(coupling_);
  V::combine(1, direction_, -multiplier, coupling_, direction_);
  direction_[0] -= sum(direction_);  // rounding
  for (double& descent : q.descent) descent -= multiplier;
}

Interval ActiveSet::piece(const Quadratic& q, size_t variable) const {
  const auto [lower, upper] = q.coordinates[variable].bounds;
  if (q.coordinates[variable].penalty == 0) return {lower, upper};
  return signs_[variable] > 0 ? Interval{std::max(lower, 0.0), upper}
                              : Interval{lower, std::min(upper, 0.0)};
}

double ActiveSet::newton_step(const Quadratic& q) {
  find_direction(q);
  double length = 1;
  size_t blocking = active_.size();
  for (size_t i = 0; i < active_.size(); ++i) {
    const auto [lower, upper] = piece(q, active_[i]);
    const double room = (direction_[i] > 0 ? upper : lower) - q.x[active_[i]];
    if (std::abs(room) < length * std::abs(direction_[i])) {
      length = std::abs(room / direction_[i]);
      blocking = i;
    }
  }
  for (size_t i = 0; i < active_.size(); ++i) {
    const auto [lower, upper] = piece(q, active_[i]);
    double& x = q.x[active_[i]];
    const double edge = direction_[i] > 0 ? upper : lower;
    direction_[i] *= length;
    x = i == blocking ? edge : std::clamp(x + direction_[i], lower, upper);
  }
  change_.reset(q.x.size());
  linear_combination(hessian_columns_, direction_, {change_.begin(), padded<double>(q.x.size())});
  V::combine(1, q.descent, -1, change_, q.descent);
  if (blocking == active_.size()) return 1;
  signs_[active_[blocking]] = 0;
  factor_.remove(blocking);
  active_.erase(active_.begin() + static_cast<std::ptrdiff_t>(blocking));
  return std::min(length, std::nextafter(1.0, 0.0));
}

}  // namespace stela::lasso
