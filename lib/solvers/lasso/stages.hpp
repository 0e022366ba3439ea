#pragma once

#include <vector>

#include "solvers/lasso/steps.hpp"

namespace stela::lasso {

/// The share of its penalty by which an optimality condition may be missed before the last stage.
inline constexpr double kRoughAccuracy = 0.1;
/// A column whose correlation is this near its penalty joins a working set, as it may soon be
/// needed.
inline constexpr double kNearMiss = 0.95;

/// A small λ is approached in stages, each a fraction of the largest correlation, which keeps the
/// iterates sparse.
class Stages {
 public:
  /// The λ for the signal's next iteration.
  double next(const Problem& problem, const Signal& signal);
  /// At a tiny λ, the solution for a larger one passes the certificate, though x is further off.
  bool has_reached_lambda(const Signal& signal) const {
    return signal.steps_taken > 0 && stage_ == signal.lambda;
  }

 private:
  double stage_ = std::numeric_limits<double>::infinity();
};

/// Steps that take one large signal after another through its stages.
class StagedSteps : public Steps {
 public:
  explicit StagedSteps(const Problem& problem) : problem_(problem) {}

  void reset(size_t count) override { stages_.assign(count, {}); }
  void advance(std::span<Signal* const> signals) final;
  bool may_stop(const Signal& signal) const final {
    return stages_[signal.slot].has_reached_lambda(signal);
  }

 protected:
  /// Brings x nearer to the solution for λ = `stage`.
  virtual void improve(Signal& signal, double stage) = 0;

  const Problem& problem() const { return problem_; }
  /// Where a proximal step would take x. It lasts until the next call.
  View<const double> proximal_point(const Signal& signal, double lambda);
  /// Where the coefficients start that are nonzero, or that such a step nearly moves.
  std::vector<size_t> likely_support(const Signal& signal, double lambda);

 private:
  const Problem& problem_;
  std::vector<Stages> stages_;
  Matrix<double> point_;
};

}  // namespace stela::lasso
