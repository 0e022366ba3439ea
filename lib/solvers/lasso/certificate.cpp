#include "solvers/lasso/certificate.hpp"

#include <cmath>
#include <ranges>

#include "solvers/lasso/refit.hpp"

namespace stela::lasso {
namespace {

/// A correlation up to so many times rounding_error() counts as zero.
constexpr double kNoise = 4;

/// Calls visit(row, correlation, distance) for each entry of x that λ does not act on. The distance
/// is to the bound that the correlation draws it towards.
template <class Visit>
void for_each_unpenalised(const Problem& problem, const Signal& signal, double lambda,
                          const Visit& visit) {
  const auto visit_row = [&](size_t j) {
    const auto [lower, upper] = problem.penalty.bounds(j, signal.unit);
    for (size_t col = 0; col < signal.x.cols(); ++col) {
      const double c = signal.correlation(j, col);
      visit(j, std::abs(c), c > 0 ? upper - signal.x(j, col) : signal.x(j, col) - lower);
    }
  };
  if (lambda > 0) {
    std::ranges::for_each(problem.penalty.unpenalised(), visit_row);
  } else {
    std::ranges::for_each(std::views::iota(0UZ, signal.x.rows()), visit_row);
  }
}

Signal refitted(const Problem& problem, const Signal& signal, std::vector<size_t> rows) {
  for (size_t& j : rows) j -= j % problem.group();
  rows.erase(std::ranges::unique(rows).begin(), rows.end());
  Signal copy{.b = Matrix<double>(signal.b.view()),
              .energy = signal.energy,
              .lambda = signal.lambda,
              .unit = signal.unit,
              .x = Matrix<double>(signal.x.view()),
              .residual = Matrix<double>(signal.residual.view()),
              .correlation = Matrix<double>(signal.correlation.view())};
  refit(problem, copy, rows);
  return copy;
}

}  // namespace

// The ridge counts as further rows √ρ of A. With the dual point s·r, the gap is then
// ½(1 − s)²‖r‖² plus the penalty's slack.
Certificate quick_certificate(const Problem& problem, const Signal& signal) {
  const Penalty& penalty = problem.penalty;
  const double smooth = misfit(signal) / 2 + penalty.value(signal.x, 0);
  const double objective = smooth + signal.lambda * penalty.norm(signal.x);
  const double peak = penalty.dual_norm(signal.correlation, signal.x, signal.unit);
  const double s = signal.lambda > 0 && peak > signal.lambda ? signal.lambda / peak : 1;
  double slack = penalty.slack(signal.correlation, signal.x, s, signal.strength());
  if (signal.lambda > 0 && penalty.unpenalised().empty()) {
    return {objective, (1 - s) * (1 - s) * smooth + slack};
  }

  const double noise = kNoise * rounding_error(problem, signal);
  if (penalty.sums_to_one()) {
    return {objective, slack > noise * problem.most_norm * signal.unit ? slack : 0};
  }
  // The dual point must not correlate with an unpenalised column, unless a bound or the ridge's row
  // takes that up.
  double taken_up = 0;
  double infeasible = 0;
  for_each_unpenalised(problem, signal, signal.lambda, [&](size_t j, double c, double distance) {
    if (distance <= c * problem.steps[j]) {
      slack += s * c * distance;
    } else if (c <= noise * problem.norms[j]) {
      return;
    } else if (problem.has_ridge() && penalty.ridge()[j] > 0) {
      taken_up += c * c / penalty.ridge()[j] / 2;
    } else {
      infeasible = std::max(infeasible, c * c * problem.steps[j] / 2);  // what one step would gain
    }
  });
  const double shift = (1 - s) * std::sqrt(smooth) + std::sqrt(taken_up);
  return {objective, shift * shift + slack + infeasible, infeasible == 0};
}

Certificate full_certificate(const Problem& problem, const Signal& signal) {
  const Certificate own = quick_certificate(problem, signal);
  if (own.valid) return own;
  std::vector<size_t> loose;
  for_each_unpenalised(problem, signal, signal.lambda, [&](size_t j, double, double distance) {
    if (distance > 0) loose.push_back(j);
  });
  const Certificate better = quick_certificate(problem, refitted(problem, signal, loose));
  const double lower_bound = better.valid ? std::max(0.0, better.objective - better.gap) : 0;
  return {own.objective, std::max(0.0, own.objective - lower_bound)};
}

double lambda_max(const Problem& problem, const Signal& signal) {
  const auto peak = [&](const Signal& fitted) {
    return problem.penalty.dual_norm(fitted.correlation, fitted.x, fitted.unit);
  };
  const std::span free = problem.penalty.unpenalised();
  return free.empty() ? peak(signal) : peak(refitted(problem, signal, {free.begin(), free.end()}));
}

}  // namespace stela::lasso
