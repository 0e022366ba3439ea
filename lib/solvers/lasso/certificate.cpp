#include "solvers/lasso/certificate.hpp"

#include "linalg/vectors.hpp"
#include "solvers/lasso/active_set.hpp"

namespace stela::lasso {
namespace {

using V = Vectors<double>;

/// The unpenalised coefficients that are nonzero or would like to be.
std::vector<size_t> free_to_move(const Problem& problem, const Signal& signal, double lambda) {
  std::vector<size_t> found;
  const auto consider = [&](size_t j) {
    if (pull(&signal.correlation[j], problem.domain) > 0 ||
        !is_zero(&signal.x[j], problem.group())) {
      found.push_back(j);
    }
  };
  if (lambda > 0) {
    for (const size_t j : problem.unpenalised) consider(j);
  } else {
    for (size_t j = 0; j < signal.x.size(); j += problem.group()) consider(j);
  }
  return found;
}

Signal refitted(const Problem& problem, const Signal& signal, std::vector<size_t> coefficients) {
  Signal copy;
  copy.energy = signal.energy;
  copy.lambda = signal.lambda;
  copy.b.assign(signal.b);
  copy.x.assign(signal.x);
  copy.residual.assign(signal.residual);
  copy.correlation.assign(signal.correlation);
  refit(problem, copy, std::move(coefficients));
  return copy;
}

}  // namespace

// With the dual point s·r, the gap is ½(1 − s)²‖r‖² + λ·Σ wⱼ|xⱼ| − s·xᵀAᵀr.
Certificate quick_certificate(const Problem& problem, const Signal& signal) {
  const double misfit = V::dot(signal.residual, signal.residual) / 2;
  const double penalty = signal.lambda * weighted_l1(signal.x, problem.weights, problem.domain);
  const double peak =
      weighted_peak(signal.correlation, problem.inverse_weights, problem.domain).value;
  const double s = signal.lambda > 0 && peak > signal.lambda ? signal.lambda / peak : 1;
  const double slack = penalty - s * V::dot(signal.x, signal.correlation);
  Certificate result{misfit + penalty, (1 - s) * (1 - s) * misfit + std::abs(slack)};

  double infeasible = 0;
  for (const size_t j : free_to_move(problem, signal, signal.lambda)) {
    const double norm = problem.a.norms()[j];
    if (norm > 0)
      infeasible = std::max(infeasible, pull(&signal.correlation[j], problem.domain) / norm);
  }
  if (infeasible > 0 && infeasible > 4 * rounding_error(problem, signal)) {
    result.gap += infeasible * infeasible / 2;  // what one coordinate step would gain
    result.valid = false;
  }
  return result;
}

Certificate full_certificate(const Problem& problem, const Signal& signal) {
  const Certificate own = quick_certificate(problem, signal);
  if (own.valid) return own;
  const Certificate better = quick_certificate(
      problem, refitted(problem, signal, free_to_move(problem, signal, signal.lambda)));
  const double lower_bound = better.valid ? std::max(0.0, better.objective - better.gap) : 0;
  return {own.objective, std::max(0.0, own.objective - lower_bound)};
}

double lambda_max(const Problem& problem, const Signal& signal) {
  const auto peak = [&](const Signal& fitted) {
    return weighted_peak(fitted.correlation, problem.inverse_weights, problem.domain).value;
  };
  return problem.unpenalised.empty() ? peak(signal)
                                     : peak(refitted(problem, signal, problem.unpenalised));
}

}  // namespace stela::lasso
