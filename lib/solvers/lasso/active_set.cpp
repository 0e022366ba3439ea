#include "solvers/lasso/active_set.hpp"

#include <cfloat>
#include <limits>

#include "linalg/gathered.hpp"
#include "linalg/vectors.hpp"

namespace stela::lasso {
namespace {

/// Added to the Hessian's diagonal, in proportion. Along a dependence among the columns, the Newton
/// step then runs until some coefficient reaches zero, which is the pivot of the simplex method.
constexpr double kRidge = 1e-12;

constexpr double kNever = std::numeric_limits<double>::infinity();

struct Violations {
  double inside = 0;
  double outside = 0;
  size_t outsider = 0;
};

Violations worst_violations(const Subproblem& sub) {
  Violations worst;
  for (size_t member = 0; member < sub.size(); ++member) {
    const double violation = sub.violation(member);
    if (!is_zero(&sub.x[member * sub.group()], sub.group())) {
      worst.inside = std::max(worst.inside, violation);
    } else if (violation > worst.outside) {
      worst.outside = violation;
      worst.outsider = member;
    }
  }
  return worst;
}

/// The part of `direction` along x, as a multiple of x.
double radial_rate(const double* x, const double* direction, size_t group) {
  if (group == 1) return direction[0] / x[0];
  return (x[0] * direction[0] + x[1] * direction[1]) / (x[0] * x[0] + x[1] * x[1]);
}

}  // namespace

void ActiveSet::clear() {
  active_.clear();
  factor_.clear();
}

void ActiveSet::solve(Subproblem& sub) {
  if (active_.empty()) factorise(sub);
  double before = kNever;  // the violation before the last step, if that was a full one
  int setbacks = 0;
  for (size_t budget = 100 + 20 * sub.size(); budget > 0 && setbacks < 8; --budget) {
    const Violations worst = worst_violations(sub);
    if (worst.inside <= 1 && worst.outside <= 1) return;
    const bool enters = worst.outside > 1 && worst.outside > 2 * worst.inside && before != kNever;
    if (enters || active_.empty()) {
      enter(sub, worst.outsider);
      setbacks = 0;
    } else if (worst.inside > before / 4) {
      // The Hessian of a complex modulus has moved on, or else rounding has the last word.
      factorise(sub);
      setbacks += worst.inside >= before ? 1 : 0;
    }
    before = newton_step(sub) ? kNever : enters ? worst.outside : worst.inside;
  }
}

void ActiveSet::factorise(const Subproblem& sub) {
  clear();
  for (size_t member = 0; member < sub.size(); ++member) {
    if (!is_zero(&sub.x[member * sub.group()], sub.group())) append(sub, member);
  }
}

void ActiveSet::append(const Subproblem& sub, size_t member) {
  const size_t group = sub.group();
  const size_t first = member * group;
  const double ridge = kRidge * sub.gram(first, first);
  // The Hessian of λ|x| is λ·t·tᵀ/|x|³, where t is x turned by a right angle.
  const double size = modulus(&sub.x[first], group);
  const double bend = group == 2 ? sub.coordinates[member].penalty / size : 0;
  const double tangent[2] = {-sub.x[first + group - 1] / size, sub.x[first] / size};
  active_.push_back(member);
  for (size_t part = 0; part < group; ++part) {
    const double* const column = sub.gram.column(first + part).data();
    coupling_.reset(factor_.size());
    for (size_t i = 0; i < coupling_.size(); ++i) {
      coupling_[i] = column[group == 1 ? active_[i] : 2 * active_[i / 2] + i % 2];
    }
    if (part == 1) coupling_[coupling_.size() - 1] += bend * tangent[0] * tangent[1];
    const double diagonal = column[first + part] + bend * tangent[part] * tangent[part];
    factor_.append(coupling_, diagonal + ridge, ridge);
  }
}

/// Gives the member its best value while the others stay, which fixes its sign or phase.
void ActiveSet::enter(Subproblem& sub, size_t member) {
  const size_t first = member * sub.group();
  const Coordinate& own = sub.coordinates[member];
  const double force = modulus(&sub.correlation[first], sub.group());
  const double scale = (force - own.penalty) / force / sub.gram(first, first);
  for (size_t j = first; j < first + sub.group(); ++j) sub.x[j] = scale * sub.correlation[j];
  for (size_t j = first; j < first + sub.group(); ++j) {
    const std::span column = sub.gram.column(j).first(sub.x.size());
    Vectors<double>::combine(1, sub.correlation, -sub.x[j], column, sub.correlation);
  }
  append(sub, member);
}

bool ActiveSet::newton_step(Subproblem& sub) {
  find_direction(sub);
  double length = 1;
  for (size_t i = 0; i < active_.size(); ++i) length = std::min(length, first_zero(sub, i));
  for (int halvings = 0; !try_step(sub, length); ++halvings) {
    if (halvings == 30) return false;
    length /= 2;
  }
  bool left = false;
  for (size_t i = active_.size(); i-- > 0;) {
    if (!is_zero(&sub.x[active_[i] * sub.group()], sub.group())) continue;
    for (size_t part = sub.group(); part-- > 0;) factor_.remove(i * sub.group() + part);
    active_.erase(active_.begin() + static_cast<std::ptrdiff_t>(i));
    left = true;
  }
  return left;
}

void ActiveSet::find_direction(const Subproblem& sub) {
  const size_t group = sub.group();
  direction_.reset(factor_.size());
  gram_columns_.resize(factor_.size());
  for (size_t i = 0; i < active_.size(); ++i) {
    const size_t first = active_[i] * group;
    const double scale = sub.coordinates[active_[i]].penalty / modulus(&sub.x[first], group);
    for (size_t part = 0; part < group; ++part) {
      direction_[i * group + part] = sub.correlation[first + part] - scale * sub.x[first + part];
      gram_columns_[i * group + part] = sub.gram.column(first + part).data();
    }
  }
  factor_.solve(direction_);
}

/// The step length at which an active member meets the kink of its penalty or the edge of its
/// domain.
double ActiveSet::first_zero(const Subproblem& sub, size_t position) const {
  const size_t member = active_[position];
  if (sub.coordinates[member].penalty == 0 && sub.problem->domain != Domain::nonnegative) {
    return kNever;
  }
  const size_t group = sub.group();
  const double rate = radial_rate(&sub.x[member * group], &direction_[position * group], group);
  return rate < -0.5 ? -1 / rate : kNever;  // slower ones do not get there in one step
}

bool ActiveSet::try_step(Subproblem& sub, double length) {
  const size_t group = sub.group();
  move_.resize(factor_.size());
  for (size_t i = 0; i < active_.size(); ++i) {
    const double* const x = &sub.x[active_[i] * group];
    const double* const direction = &direction_[i * group];
    const double zero_at = first_zero(sub, i);
    // A complex coefficient turns less as it shrinks, so that it meets zero rather than passing by.
    const double left = 1 - length / zero_at;
    for (size_t part = 0; part < group; ++part) {
      const double radial = -x[part] / zero_at;
      move_[i * group + part] =
          left <= 0 ? -x[part] : length * (radial + left * (direction[part] - radial));
    }
  }
  change_.reset(sub.x.size());
  linear_combination(gram_columns_, move_, {change_.begin(), padded<double>(change_.size())});
  if (group == 2 && raises_objective(sub)) return false;
  for (size_t i = 0; i < active_.size(); ++i) {
    for (size_t part = 0; part < group; ++part) {
      sub.x[active_[i] * group + part] += move_[i * group + part];
    }
  }
  Vectors<double>::combine(1, sub.correlation, -1, change_, sub.correlation);
  return true;
}

/// For complex data, where the Newton model is not exact.
bool ActiveSet::raises_objective(const Subproblem& sub) const {
  double rise = 0;
  double rounding = 0;
  for (size_t i = 0; i < active_.size(); ++i) {
    const size_t first = 2 * active_[i];
    const double* const x = &sub.x[first];
    const double moved[2] = {x[0] + move_[2 * i], x[1] + move_[2 * i + 1]};
    const double scale = sub.coordinates[active_[i]].penalty / (modulus(x, 2) + modulus(moved, 2));
    for (size_t part = 0; part < 2; ++part) {
      const double force = sub.correlation[first + part] - change_[first + part] / 2;
      rise += move_[2 * i + part] * (scale * (x[part] + moved[part]) - force);
      rounding += 4 * DBL_EPSILON * std::abs(move_[2 * i + part] * force);
    }
  }
  return !(rise <= rounding);
}

void refit(const Problem& problem, Signal& signal, std::vector<size_t> coefficients) {
  std::erase_if(coefficients, [&](size_t j) { return problem.a.norms()[j] == 0; });
  Subproblem sub(problem);
  sub.extend(coefficients);
  // The second pass, from a fresh residual, undoes the rounding of the normal equations.
  ActiveSet newton;
  for (int pass = 0; pass < 2; ++pass) {
    sub.load(signal, 0, 0);
    newton.solve(sub);
    sub.store(signal);
    refresh(problem, signal);
  }
}

}  // namespace stela::lasso
