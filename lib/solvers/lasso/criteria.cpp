// The criteria that follow a single path and judge each solution on it.

#include <cmath>
#include <limits>

#include "linalg/vectors.hpp"
#include "metrics/nmse.hpp"
#include "solvers/lasso/search.hpp"

namespace stela::lasso {
namespace {

double misfit(const Signal& signal) {
  return Vectors<double>::dot(signal.residual, signal.residual);
}

/// In reals. A complex coefficient follows the data fully in modulus, and in part in phase.
double degrees_of_freedom(const Problem& problem, const Signal& signal) {
  double sum = 0;
  for (const size_t j : support(signal.x, problem.group())) {
    sum += 1;
    if (problem.group() == 1) continue;
    const double kept = modulus(&signal.x[j], 2) * std::pow(problem.a.norms()[j], 2);
    sum += kept / (kept + signal.lambda * problem.weights[j]);
  }
  return sum;
}

class PathCriterion : public Criterion {
 public:
  PathCriterion(const Problem& problem, std::unique_ptr<Steps> steps,
                const Stopping& stopping = kSearchStopping)
      : driver_(problem, std::move(steps)), stopping_(stopping) {}

  void load(const Tile& tile) final {
    tile_ = &tile;
    driver_.load(tile.b());
    turning_points_.assign(tile.size(), INFINITY);
    if (stopping_.iterations) return;
    for (const Signal& signal : driver_.signals())
      turning_points_[signal.slot] = earliest_turn(tile, signal);
  }

  std::vector<Rating> rate(const Lambdas& lambdas) final {
    if (stopping_.iterations) driver_.load(tile_->b(), tile_->start());
    driver_.solve(lambdas, stopping_);
    std::vector<Rating> ratings(lambdas.size());
    for (const Signal& signal : driver_.signals()) {
      if (std::isnan(lambdas[signal.slot])) continue;
      ratings[signal.slot] = {score(*tile_, signal), crowding(driver_.problem(), signal),
                              signal.lambda > turning_points_[signal.slot]};
    }
    return ratings;
  }

 protected:
  virtual double score(const Tile& tile, const Signal& signal) const = 0;
  /// The λ above which a rise of the score means nothing.
  virtual double earliest_turn(const Tile& /*tile*/, const Signal& /*signal*/) const {
    return INFINITY;
  }

  const Problem& problem() const { return driver_.problem(); }

 private:
  Driver driver_;
  Stopping stopping_;
  const Tile* tile_ = nullptr;
  Lambdas turning_points_;
};

class TrueError final : public PathCriterion {
 public:
  using PathCriterion::PathCriterion;
  bool is_exact() const override { return true; }

 private:
  double score(const Tile& tile, const Signal& signal) const override {
    return squared_error<double, double>(signal.x, tile.truth().column(signal.slot)).error;
  }

  /// Until λ is down among the noise's correlations, wrong columns may yet give way to right ones.
  double earliest_turn(const Tile& tile, const Signal& signal) const override {
    Vector<> clean(signal.b.size());
    problem().a.apply(tile.truth().column(signal.slot), clean);
    const double noise =
        squared_error<double, double>(clean, signal.b).error / static_cast<double>(clean.size());
    return problem().least_reach * std::sqrt(noise);
  }
};

class SteinRisk final : public PathCriterion {
 public:
  SteinRisk(const Problem& problem, double noise)
      : PathCriterion(problem, working_set_steps(problem)),
        deviation_(noise / std::sqrt(static_cast<double>(problem.group()))) {}

 private:
  double score(const Tile& tile, const Signal& signal) const override {
    const double variance = std::pow(deviation_ * tile.scale(signal.slot), 2);
    return misfit(signal) + 2 * variance * degrees_of_freedom(problem(), signal);
  }

  double deviation_;  // of one real
};

class GeneralisedCv final : public PathCriterion {
 public:
  explicit GeneralisedCv(const Problem& problem)
      : PathCriterion(problem, working_set_steps(problem)) {}

 private:
  double score(const Tile& /*tile*/, const Signal& signal) const override {
    return gcv_score(problem(), signal);
  }
};

}  // namespace

double gcv_score(const Problem& problem, const Signal& signal) {
  constexpr double kMostUsed = 0.9;  // of the measurements; beyond it the score tends to 0/0
  const double used = degrees_of_freedom(problem, signal) / static_cast<double>(signal.b.size());
  if (used >= kMostUsed) return std::numeric_limits<double>::infinity();
  return misfit(signal) / std::pow(1 - used, 2);
}

std::unique_ptr<Criterion> true_error(const Problem& problem, std::unique_ptr<Steps> steps,
                                      std::optional<size_t> iterations) {
  // Among near-parallel columns, a rough solution can be far from the final one.
  Stopping stopping = kSearchStopping;
  stopping.iterations = iterations;
  stopping.relative_tol = Stopping().relative_tol;
  return std::make_unique<TrueError>(problem, std::move(steps), stopping);
}

std::unique_ptr<Criterion> stein_risk(const Problem& problem, double noise) {
  return std::make_unique<SteinRisk>(problem, noise);
}

std::unique_ptr<Criterion> generalised_cv(const Problem& problem) {
  return std::make_unique<GeneralisedCv>(problem);
}

}  // namespace stela::lasso
