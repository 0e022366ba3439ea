// The curvature of ‖xⱼ‖ grows without bound towards zero, so Newton's method on x cannot take a
// small group through zero, or turn it. But ‖xⱼ‖ is the least of (‖xⱼ‖²/ηⱼ + ηⱼ)/2 over ηⱼ ≥ 0, and
// for given η the best x is a ridge regression. With the penalties λⱼ, D = diag(λ/η), the Gram
// matrix G and uⱼ = cⱼ/λⱼ for the correlations c of that x, what remains is smooth and convex on η
// ≥ 0:
//
//   ∂f/∂ηⱼ = λⱼ(1 − ‖uⱼ‖²)/2,   ∂²f/∂ηᵢ∂ηⱼ = Re(uᵢᴴ·Kᵢⱼ·uⱼ),   K = G − G(G + D)⁻¹G.
//
// It has one real variable for each group, of whatever size. Each step minimises that quadratic
// over η ≥ 0.

#include "solvers/lasso/newton.hpp"

#include <cfloat>
#include <cmath>

#include "linalg/gathered.hpp"
#include "linalg/vectors.hpp"

namespace stela::lasso {
namespace {

/// The inner problems are solved so much more strictly than the outer one.
constexpr double kStricter = 8;
constexpr int kMostSteps = 50;
/// The share of the promised fall that a step must deliver (Armijo).
constexpr double kLeastFall = 1e-2;
constexpr double kShortestStep = 1e-6;

Domain domain(const Subproblem& sub) {
  return domain_of(sub.group(), sub.problem->penalty.is_bounded());
}

/// The least that an entry of u can count for: under x ≥ 0, a negative one draws nothing.
double least_entry(const Subproblem& sub) {
  return domain(sub) == Domain::nonnegative ? 0 : -INFINITY;
}

/// Given a vector in the first column of each group, out(group·i + p, j) becomes the real (p = 0)
/// or imaginary (p = 1) part of vᵢᴴvⱼ, for i ≤ j.
void hermitian_products(Matrix<double>& vectors, size_t group, Matrix<double>& out) {
  constexpr size_t kBlock = 8;
  const std::vector<double*> all = column_list(vectors.view());
  std::vector<const double*> firsts;
  for (size_t i = 0; i < all.size(); i += group) {
    firsts.push_back(all[i]);
    for (size_t row = 0; group == 2 && row + 1 < vectors.rows(); row += 2) {
      all[i + 1][row] = -all[i][row + 1];
      all[i + 1][row + 1] = all[i][row];
    }
  }
  out.reshape(all.size(), firsts.size());
  const std::vector<double*> products = column_list(out.view());
  for (size_t j = 0; j < firsts.size(); j += kBlock) {
    const size_t count = std::min(kBlock, firsts.size() - j);
    inner_products({all.data(), group * (j + count)}, std::span(firsts).subspan(j, count),
                   padded<double>(vectors.rows()), std::span(products).subspan(j, count));
  }
}

}  // namespace

void Newton::solve(Subproblem& sub) {
  if (sub.size() == 0) return;
  if (sub.is_scalar()) {
    return fitter_.solve({sub.gram, sub.coordinates, sub.x.column(0), sub.correlation.column(0),
                          sub.problem->penalty.sums_to_one()});
  }
  const Vector<> sizes = group_norms(sub.x, domain(sub));
  norms_.resize(sub.size());
  for (size_t member = 0; member < sub.size(); ++member) {
    norms_[member] = sub.coordinates[member].penalty > 0 ? sizes[member * sub.group()] : INFINITY;
  }
  fit(sub, std::vector(norms_));
  for (int step = 0; step < kMostSteps && choose_candidates(sub); ++step) {
    find_hessian(sub);
    find_target(sub);
    if (!line_search(sub)) return;
  }
}

void Newton::fit(Subproblem& sub, std::span<const double> norms) {
  scale_down(sub, norms);
  norms_.assign(norms.begin(), norms.end());
  const size_t size = sub.columns.size();
  std::vector<double> ridge(size);
  std::vector<double> diagonal(size);
  reals_.resize(size);
  for (size_t j = 0; j < size; ++j) {
    const Coordinate& own = sub.coordinates[j / sub.group()];
    const double norm = norms[j / sub.group()];
    if (own.penalty > 0) fitter_.clear();
    ridge[j] = norm > 0 ? own.penalty / norm : 0;
    diagonal[j] = sub.gram(j, j);
    sub.gram(j, j) += ridge[j];
    reals_[j] = {.norm = std::sqrt(own.norm * own.norm + ridge[j]),
                 .strictness = kStricter / std::max(sub.rounding * own.norm, 1e-300),
                 .bounds = norm > 0 ? own.bounds : Interval{0, 0}};
  }
  for (size_t col = 0; col < sub.x.cols(); ++col) {
    const std::span x = sub.x.column(col);
    const std::span correlation = sub.correlation.column(col);
    // Without bounds, all the columns share one factor.
    if (domain(sub) == Domain::nonnegative) fitter_.clear();
    for (size_t j = 0; j < size; ++j) correlation[j] -= ridge[j] * x[j];
    fitter_.solve({sub.gram, reals_, x, correlation});
    for (size_t j = 0; j < size; ++j) correlation[j] += ridge[j] * x[j];
  }
  for (size_t j = 0; j < size; ++j) sub.gram(j, j) = diagonal[j];
}

/// Shrinks x with its norms, so that D·x stays of the size of the correlation.
void Newton::scale_down(Subproblem& sub, std::span<const double> norms) {
  for (size_t j = 0; j < sub.columns.size(); ++j) {
    const size_t member = j / sub.group();
    if (norms[member] >= norms_[member] / 2) continue;
    for (size_t col = 0; col < sub.x.cols(); ++col) {
      const double kept = sub.x(j, col) * (norms[member] / norms_[member]);
      const std::span correlation = sub.correlation.column(col);
      Vectors<double>::combine(1, correlation, sub.x(j, col) - kept,
                               sub.gram.column(j).first(correlation.size()), correlation);
      sub.x(j, col) = kept;
    }
  }
}

bool Newton::choose_candidates(const Subproblem& sub) {
  pulls_ = group_norms(sub.correlation, domain(sub));
  candidates_.clear();
  double worst = 0;
  for (size_t member = 0; member < sub.size(); ++member) {
    const Coordinate& own = sub.coordinates[member];
    const double excess = pulls_[member * sub.group()] - own.penalty;
    if (own.penalty == 0 || (norms_[member] == 0 && excess <= 0)) continue;
    candidates_.push_back(member);
    worst = std::max(worst, std::abs(excess) * own.strictness);
  }
  return worst > 1;
}

void Newton::find_hessian(const Subproblem& sub) {
  hessian_.reset(candidates_.size(), candidates_.size());
  if (domain(sub) != Domain::nonnegative)
    return add_curvature(sub, fitter_.active(), fitter_.factor(), sub.correlation);
  // Each column has a support of its own, and so its own K.
  Cholesky factor;
  std::vector<size_t> positive;
  Vector<> coupling;
  for (size_t col = 0; col < sub.x.cols(); ++col) {
    factor.clear();
    positive.clear();
    for (size_t j = 0; j < sub.size(); ++j) {
      if (sub.x(j, col) == 0) continue;
      coupling.reset(positive.size());
      for (size_t i = 0; i < positive.size(); ++i) coupling[i] = sub.gram(positive[i], j);
      const double diagonal = reals_[j].norm * reals_[j].norm;
      factor.append(coupling, diagonal, DBL_EPSILON * diagonal);
      positive.push_back(j);
    }
    add_curvature(sub, positive, factor, sub.correlation.view().columns(col, 1));
  }
}

/// K = G − WᴴW, where W is G solved with one half of the factor of G + D.
void Newton::add_curvature(const Subproblem& sub, std::span<const size_t> active,
                           const Cholesky& factor, View<const double> correlation) {
  const size_t group = sub.group();
  const size_t count = candidates_.size();
  halves_.reset(std::max(active.size(), 1UZ), group * count);
  phases_.reset(group * correlation.cols, group * count);
  for (size_t i = 0; i < count; ++i) {
    const size_t first = group * candidates_[i];
    const std::span half = halves_.column(group * i);
    for (size_t k = 0; k < active.size(); ++k) half[k] = sub.gram(active[k], first);
    factor.solve_half(half);
    const double penalty = sub.coordinates[candidates_[i]].penalty;
    for (size_t k = 0; k < phases_.rows(); ++k) {
      phases_(k, group * i) =
          std::max(correlation(first + k % group, k / group) / penalty, least_entry(sub));
    }
  }
  hermitian_products(halves_, group, explained_);
  hermitian_products(phases_, group, alignment_);
  for (size_t j = 0; j < count; ++j) {
    for (size_t i = 0; i <= j; ++i) {
      const auto part = [&](size_t p) {
        const double entry = sub.gram(group * candidates_[i] + p, group * candidates_[j]);
        return (entry - explained_(group * i + p, j)) * alignment_(group * i + p, j);
      };
      hessian_(j, i) = hessian_(i, j) += group == 1 ? part(0) : part(0) - part(1);
    }
  }
}

void Newton::find_target(const Subproblem& sub) {
  const size_t count = candidates_.size();
  std::vector<Coordinate> coordinates(count);
  Vector<> descent(count);
  target_.reset(count);
  for (size_t i = 0; i < count; ++i) {
    const Coordinate& own = sub.coordinates[candidates_[i]];
    const double pull = pulls_[candidates_[i] * sub.group()] / own.penalty;
    // K is a difference, and its errors must not make the Hessian indefinite.
    const double rounding =
        static_cast<double>(4 * count) * DBL_EPSILON * std::pow(own.norm * std::max(pull, 1.0), 2);
    hessian_(i, i) = std::max(hessian_(i, i), 0.0) + rounding;
    coordinates[i] = {.norm = std::sqrt(hessian_(i, i)),
                      .strictness = kStricter * own.strictness,
                      .bounds = {.lower = 0}};
    target_[i] = norms_[candidates_[i]];
    descent[i] = own.penalty * (pull * pull - 1) / 2;
  }
  stepper_.clear();
  stepper_.solve({hessian_, coordinates, target_, descent});
}

bool Newton::line_search(Subproblem& sub) {
  double slope = 0;
  for (size_t i = 0; i < candidates_.size(); ++i) {
    const size_t member = candidates_[i];
    const double penalty = sub.coordinates[member].penalty;
    const double pull = pulls_[member * sub.group()] / penalty;
    slope += penalty * (1 - pull * pull) / 2 * (target_[i] - norms_[member]);
  }
  const std::vector<double> from = norms_;
  const Matrix<double> before(sub.correlation.view());
  std::vector<double> trial = from;
  for (double length = 1; slope < 0 && length > kShortestStep; length /= 2) {
    for (size_t i = 0; i < candidates_.size(); ++i) {
      trial[candidates_[i]] = std::lerp(from[candidates_[i]], target_[i], length);
    }
    fit(sub, trial);
    if (rise_since(sub, from, before) <= kLeastFall * length * slope) return true;
  }
  return false;
}

// Between two fits, f rises by exactly Σ λⱼ(η′ⱼ − ηⱼ)(1 − uⱼ·u′ⱼ)/2, which has no cancellation.
// Under x ≥ 0, an entry of u that changes its sign adds a term.
double Newton::rise_since(const Subproblem& sub, std::span<const double> norms,
                          View<const double> correlation) const {
  const double least = least_entry(sub);
  double rise = 0;
  for (const size_t member : candidates_) {
    const double penalty = sub.coordinates[member].penalty;
    double product = 0;
    double crossings = 0;
    for (size_t col = 0; col < correlation.cols; ++col) {
      for (size_t j = member * sub.group(); j < (member + 1) * sub.group(); ++j) {
        const double old_u = correlation(j, col) / penalty;
        const double new_u = sub.correlation(j, col) / penalty;
        const double old_part = std::max(old_u, least);
        const double new_part = std::max(new_u, least);
        product += old_part * new_part;
        crossings += norms_[member] * (old_part - old_u) * new_part -
                     norms[member] * (new_part - new_u) * old_part;
      }
    }
    rise += penalty * ((norms_[member] - norms[member]) * (1 - product) + crossings) / 2;
  }
  return rise;
}

}  // namespace stela::lasso
