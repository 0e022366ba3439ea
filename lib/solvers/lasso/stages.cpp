#include "solvers/lasso/stages.hpp"

#include <cmath>

namespace stela::lasso {

double Stages::next(const Problem& problem, const Signal& signal) {
  constexpr double kFraction = 0.25;
  const double peak = problem.penalty.dual_norm(signal.correlation, signal.x, signal.unit);
  if (signal.steps_taken == 0) *this = {};
  stage_ = std::min(stage_, kFraction * peak);
  if (stage_ < 1.5 * signal.lambda || signal.lambda == 0 || signal.gap <= signal.target_gap)
    stage_ = signal.lambda;
  return stage_;
}

void StagedSteps::advance(std::span<Signal* const> signals) {
  for (Signal* signal : signals) {
    improve(*signal, stages_[signal->slot].next(problem_, *signal));
    update_residual(problem_, *signal);
  }
}

View<const double> StagedSteps::proximal_point(const Signal& signal, double lambda) {
  point_.reshape(signal.x.rows(), signal.x.cols());
  proximal_step(problem_.penalty, problem_.steps, signal.x, signal.correlation,
                {lambda, signal.unit}, point_);
  return point_;
}

std::vector<size_t> StagedSteps::likely_support(const Signal& signal, double lambda) {
  proximal_point(signal, kNearMiss * lambda);
  const std::span now = flat(signal.x);
  const std::span sizes = flat(point_);
  for (size_t i = 0; i < sizes.size(); ++i) sizes[i] = std::abs(sizes[i]) + std::abs(now[i]);
  return support(point_, problem_.group());
}

}  // namespace stela::lasso
