#include "solvers/lasso/problem.hpp"

#include <cfloat>

#include "linalg/vectors.hpp"

namespace stela::lasso {

Problem::Problem(View<const double> matrix, Domain given_domain,
                 std::span<const double> given_weights)
    : a(matrix, group_of(given_domain)),
      domain(given_domain),
      weights(matrix.cols),
      inverse_weights(matrix.cols) {
  for (size_t j = 0; j < a.cols(); ++j) {
    weights[j] = given_weights.empty() ? 1 : given_weights[j / group()];
    inverse_weights[j] = weights[j] > 0 ? 1 / weights[j] : 0;
    if (weights[j] == 0 && j % group() == 0) unpenalised.push_back(j);
    if (const double reach = a.norms()[j] * inverse_weights[j]; reach > 0) {
      least_reach = most_reach > 0 ? std::min(least_reach, reach) : reach;
      most_reach = std::max(most_reach, reach);
    }
  }
}

void update_residual(const Problem& problem, Signal& signal) {
  problem.a.apply(signal.x, signal.residual);
  Vectors<double>::combine(1, signal.b, -1, signal.residual, signal.residual);
}

void update_correlations(const Problem& problem, std::span<Signal* const> signals) {
  std::vector<const double*> residuals(signals.size());
  std::vector<double*> correlations(signals.size());
  for (size_t i = 0; i < signals.size(); ++i) {
    residuals[i] = signals[i]->residual.begin();
    correlations[i] = signals[i]->correlation.begin();
  }
  problem.a.correlate(residuals, correlations);
}

void refresh(const Problem& problem, Signal& signal) {
  update_residual(problem, signal);
  Signal* const alone = &signal;
  update_correlations(problem, {&alone, 1});
}

double rounding_error(const Problem& problem, const Signal& signal) {
  const double terms = weighted_l1(signal.x, problem.a.norms(), problem.domain);
  return 2 * DBL_EPSILON * (std::sqrt(2 * signal.energy) + terms);
}

std::vector<size_t> support(std::span<const double> x, size_t group) {
  return coefficients_where(x.size(), group, [&](size_t j) { return !is_zero(&x[j], group); });
}

}  // namespace stela::lasso
