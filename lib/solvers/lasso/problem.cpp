#include "solvers/lasso/problem.hpp"

#include <cfloat>
#include <cmath>

#include "linalg/vectors.hpp"

namespace stela::lasso {
namespace {

using V = Vectors<double>;

/// A column that is zero has nothing to say about its coefficient.
void move_to_start(const Problem& problem, View<const double> start, Signal& signal) {
  for (size_t col = 0; col < start.cols; ++col) {
    for (size_t j = 0; j < start.rows; ++j) {
      const bool counts = problem.a.norms()[j] > 0 || problem.penalty.sums_to_one();
      const double most = problem.penalty.sums_to_one() ? signal.unit : DBL_MAX;
      signal.x(j, col) = counts ? std::clamp(start(j, col), -most, most) : 0;
    }
  }
  if (problem.penalty.is_bounded())
    problem.penalty.shrink(signal.x, problem.steps, {0, signal.unit});
}

}  // namespace

Problem::Problem(const Operator& whole, const Penalty& given_penalty)
    : Problem(whole.columns(), given_penalty) {
  op = &whole;
}

Problem::Problem(const Columns& columns, const Penalty& given_penalty)
    : a(columns), penalty(given_penalty), norms(a.cols()), steps(a.cols()) {
  const Vector<>& own = a.norms();
  for (size_t j = 0; j < a.cols(); ++j) {
    norms[j] = has_ridge() ? std::sqrt(own[j] * own[j] + penalty.ridge()[j]) : own[j];
    most_norm = std::max(most_norm, norms[j]);
    if (const double reach = own[j] * penalty.inverse_weights()[j]; reach > 0) {
      least_reach = most_reach > 0 ? std::min(least_reach, reach) : reach;
      most_reach = std::max(most_reach, reach);
    }
  }
  for (size_t j = 0; j < a.cols(); ++j) {
    if (norms[j] == 0) norms[j] = most_norm > 0 ? most_norm : 1;
    steps[j] = 1 / (norms[j] * norms[j]);
  }
}

// The Gram matrix of a dense A costs less than its products until it has twice as many rows.
bool Problem::outgrows_gram(size_t reals) const {
  constexpr size_t kSmall = 2048;  // 32 MB
  constexpr size_t kProductsOfARefit = 64;
  if (op == nullptr) return false;
  if (!op->is_large()) return reals > std::max(kSmall, 2 * a.rows());
  return reals > (op->offers(Offer::columns) ? kSmall : kProductsOfARefit);
}

void load(const Problem& problem, const Tile& tile, View<const double> b, View<const double> start,
          std::vector<Signal>& signals) {
  const size_t width = problem.width();
  signals.resize(b.cols / width);
  std::vector<Signal*> all;
  for (Signal& signal : signals) {
    signal.slot = all.size();
    signal.steps = 0;
    signal.unit = tile.scale(signal.slot * width);
    for (Matrix<double>* rows : {&signal.b, &signal.residual}) {
      rows->reset(b.rows, width);
      copy(signal.part_of(b), rows->view());
    }
    signal.energy = misfit(signal) / 2;
    signal.x.reset(problem.a.cols(), width);
    signal.correlation.reset(problem.a.cols(), width);
    if (start.cols > 0) {
      move_to_start(problem, signal.part_of(start), signal);
    } else if (problem.penalty.is_bounded()) {
      problem.penalty.rest(signal.x, signal.unit);
    }
    const bool may_have_moved = start.cols > 0 || problem.penalty.is_bounded();
    if (may_have_moved && V::max_norm(flat(signal.x), 1) > 0) update_residual(problem, signal);
    all.push_back(&signal);
  }
  update_correlations(problem, all);
}

void store(const Tile& tile, const Signal& signal, const Outcome& outcome, const Array& x_hat,
           std::span<Outcome> outcomes) {
  for (size_t col = 0, width = signal.x.cols(); col < width; ++col) {
    tile.store(signal.slot * width + col, signal.x.column(col), x_hat);
    outcomes[signal.slot * width + col] = outcome;
  }
}

void update_residual(const Problem& problem, Signal& signal) {
  for (size_t col = 0; col < signal.x.cols(); ++col) {
    problem.a.apply(signal.x.column(col), signal.residual.column(col));
  }
  V::combine(1, flat(signal.b), -1, flat(signal.residual), flat(signal.residual));
}

void update_correlations(const Problem& problem, std::span<Signal* const> signals) {
  const size_t width = problem.width();
  std::vector<const double*> residuals(signals.size() * width);
  std::vector<double*> correlations(residuals.size());
  for (size_t i = 0; i < residuals.size(); ++i) {
    residuals[i] = &signals[i / width]->residual(0, i % width);
    correlations[i] = &signals[i / width]->correlation(0, i % width);
  }
  problem.a.correlate(residuals, correlations);
  const Vector<>& ridge = problem.penalty.ridge();
  for (size_t i = 0; i < residuals.size(); ++i) {
    const double* const x = &signals[i / width]->x(0, i % width);
    for (size_t j = 0; j < ridge.size(); ++j) correlations[i][j] -= ridge[j] * x[j];
  }
}

void refresh(const Problem& problem, Signal& signal) {
  update_residual(problem, signal);
  Signal* const alone = &signal;
  update_correlations(problem, {&alone, 1});
}

double misfit(const Signal& signal) { return V::dot(flat(signal.residual), flat(signal.residual)); }

double true_misfit(const Problem& problem, const Tile& tile, const Signal& signal) {
  Signal truth;
  truth.b = Matrix<double>(signal.b.view());
  truth.residual.reset(signal.b.rows(), signal.b.cols());
  truth.x = Matrix<double>(signal.part_of(tile.truth()));
  update_residual(problem, truth);
  return misfit(truth);
}

double rounding_error(const Problem& problem, const Signal& signal) {
  double squares = 0;
  for (size_t col = 0; col < signal.x.cols(); ++col) {
    squares += std::pow(weighted_l1(signal.x.column(col), problem.norms, problem.group()), 2);
  }
  return 2 * DBL_EPSILON * (std::sqrt(2 * signal.energy) + std::sqrt(squares));
}

void proximal_step(const Penalty& penalty, std::span<const double> steps, View<const double> x,
                   View<const double> correlation, Strength strength, View<double> out) {
  for (size_t col = 0; col < x.cols; ++col) {
    V::multiply(steps, correlation.column(col), out.column(col));
  }
  V::combine(1, flat(x), 1, flat(out), flat(out));
  penalty.shrink(out, steps, strength);
}

// It takes no branch on the unpredictable entries.
std::vector<size_t> support(View<const double> x, size_t group) {
  const Vector<> norms = x.cols > 1 ? group_norms(x, Domain::real) : Vector<>();
  const double* const sizes = x.cols > 1 ? norms.begin() : x.data;
  std::vector<size_t> found(x.rows / group);
  size_t count = 0;
  for (size_t j = 0; j < x.rows; j += group) {
    found[count] = j;
    count += static_cast<size_t>(std::abs(sizes[j]) + std::abs(sizes[j + group - 1]) > 0);
  }
  found.resize(count);
  return found;
}

// Under a sum, another coefficient can only rise if one of those at their upper bound may fall.
std::vector<size_t> free_support(const Problem& problem, const Signal& signal) {
  std::vector<size_t> found = support(signal.x, problem.group());
  if (!problem.penalty.has_box()) return found;
  std::erase_if(found, [&](size_t j) {
    const auto [lower, upper] = problem.penalty.bounds(j, signal.unit);
    return signal.x(j, 0) == lower || (signal.x(j, 0) == upper && !problem.penalty.sums_to_one());
  });
  return found;
}

}  // namespace stela::lasso
