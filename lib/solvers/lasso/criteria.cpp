// The criteria that follow a single path and judge each solution on it.

#include <cmath>

#include "metrics/nmse.hpp"
#include "solvers/lasso/search.hpp"

namespace stela::lasso {
namespace {

/// In reals. A group follows the data fully in norm, but for the ridge, and in part in direction.
double degrees_of_freedom(const Problem& problem, const Signal& signal) {
  const auto directions = static_cast<double>(problem.group() * problem.width() - 1);
  const Vector<> sizes = group_norms(signal.x, domain_of(problem.group(), false));
  double sum = 0;
  for (const size_t j : free_support(problem, signal)) {
    const double kept = sizes[j] / problem.steps[j];
    const double turning =
        kept > 0 ? kept / (kept + signal.lambda * problem.penalty.weights()[j]) : 0;
    sum += (1 + directions * turning) * std::pow(problem.a.norms()[j], 2) * problem.steps[j];
  }
  return sum;
}

double measured_reals(const Signal& signal) {
  return static_cast<double>(signal.b.rows() * signal.b.cols());
}

class PathCriterion : public Criterion {
 public:
  explicit PathCriterion(const Problem& problem, MakeSteps make_steps = lasso_steps,
                         std::optional<size_t> iterations = std::nullopt)
      : driver_(problem, make_steps(problem)), iterations_(iterations) {}

  void load(const Tile& tile) final {
    tile_ = &tile;
    driver_.load(tile, tile.b());
    variances_.clear();
    for (const Signal& signal : driver_.signals()) variances_.push_back(variance(tile, signal));
  }

  std::vector<Rating> rate(const Lambdas& lambdas, const Stopping& stopping) final {
    if (iterations_) driver_.load(*tile_, tile_->b(), tile_->start());
    driver_.solve(lambdas, iterations_ ? Stopping{.iterations = iterations_} : stopping);
    std::vector<Rating> ratings(lambdas.size());
    for (const Signal& signal : driver_.signals()) {
      if (std::isnan(lambdas[signal.slot])) continue;
      const double noise = variances_[signal.slot];
      // Until λ is down among the noise's correlations, wrong columns may yet give way to right
      // ones.
      const bool is_early = kind() == Kind::exact && !iterations_ &&
                            signal.lambda > problem().least_reach * std::sqrt(noise);
      ratings[signal.slot] = {score(*tile_, signal, noise), crowding(problem(), signal), is_early};
    }
    return ratings;
  }

 protected:
  /// Of the noise in one real, as far as it is known.
  virtual double variance(const Tile& tile, const Signal& signal) const {
    return true_misfit(problem(), tile, signal) / measured_reals(signal);
  }
  virtual double score(const Tile& tile, const Signal& signal, double variance) const = 0;

  const Problem& problem() const { return driver_.problem(); }

 private:
  Driver driver_;
  std::optional<size_t> iterations_;
  const Tile* tile_ = nullptr;
  std::vector<double> variances_;
};

class TrueError final : public PathCriterion {
 public:
  using PathCriterion::PathCriterion;
  Kind kind() const override { return Kind::exact; }

 private:
  double score(const Tile& tile, const Signal& signal, double /*variance*/) const override {
    return squared_error<double, double>(flat(signal.x), flat(signal.part_of(tile.truth()))).error;
  }
};

class SteinRisk final : public PathCriterion {
 public:
  SteinRisk(const Problem& problem, std::optional<double> noise)
      : PathCriterion(problem), noise_(noise) {}

 private:
  double variance(const Tile& tile, const Signal& signal) const override {
    if (!noise_) return PathCriterion::variance(tile, signal);
    return std::pow(*noise_ * signal.unit, 2) / static_cast<double>(problem().group());
  }

  double score(const Tile& /*tile*/, const Signal& signal, double variance) const override {
    return misfit(signal) + 2 * variance * degrees_of_freedom(problem(), signal);
  }

  std::optional<double> noise_;
};

class GeneralisedCv final : public PathCriterion {
 public:
  using PathCriterion::PathCriterion;

 private:
  double variance(const Tile& /*tile*/, const Signal& /*signal*/) const override { return 0; }

  double score(const Tile& /*tile*/, const Signal& signal, double /*variance*/) const override {
    constexpr double kMostUsed = 0.9;  // of the measurements; beyond it the score tends to 0/0
    const double used = degrees_of_freedom(problem(), signal) / measured_reals(signal);
    return used < kMostUsed ? misfit(signal) / std::pow(1 - used, 2) : INFINITY;
  }
};

}  // namespace

double crowding(const Problem& problem, const Signal& signal) {
  return degrees_of_freedom(problem, signal) /
         static_cast<double>(std::min(problem.a.rows(), problem.a.cols()) * problem.width());
}

std::unique_ptr<Criterion> true_error(const Problem& problem, MakeSteps make_steps,
                                      std::optional<size_t> iterations) {
  return std::make_unique<TrueError>(problem, make_steps, iterations);
}

std::unique_ptr<Criterion> stein_risk(const Problem& problem, std::optional<double> noise) {
  return std::make_unique<SteinRisk>(problem, noise);
}

std::unique_ptr<Criterion> generalised_cv(const Problem& problem) {
  return std::make_unique<GeneralisedCv>(problem);
}

}  // namespace stela::lasso
