#include "solvers/lasso/lasso.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "solvers/lasso/certificate.hpp"
#include "solvers/lasso/cross_validation.hpp"

namespace stela::lasso {
namespace {

std::vector<double> checked_weights(const Array& weights, size_t count) {
  if (!weights) return {};
  if (weights.complex()) throw Error("the weights are complex; they must be real and not negative");
  if (std::min(weights.rows(), weights.cols()) != 1 || weights.rows() * weights.cols() != count) {
    throw Error(
        fmt::format("the weights are {} but the dictionary has {} columns; give one for each",
                    weights.layout().shape(), count));
  }
  const Array plain = weights.as(Precision::f64, false);
  const std::span<const double> values(plain.reals<double>().data, count);
  for (size_t j = 0; j < count; ++j) {
    if (values[j] >= 0 && std::isfinite(values[j])) continue;
    throw Error(fmt::format("weight {} is {}; each must be zero or more", j + 1, values[j]));
  }
  return {values.begin(), values.end()};
}

/// What all the threads of one solver share.
struct Setup {
  Setup(std::string_view method, MakeSteps maker, const Dictionary& a, const SolverOptions& given)
      : name(method),
        make_steps(maker),
        dictionary(a),
        options(given),
        weights(checked_weights(given.weights, a.cols())),
        problem(a.matrix(), domain_of(a.group(), given.nonneg), weights) {
    stopping.iterations = options.iterations;
    stopping.tol = options.tol.value_or(stopping.tol);
    stopping.max_iterations = options.max_iterations.value_or(stopping.max_iterations);
    const bool validates = searches() && !options.noise && !is_oracle();
    if (validates && !has_localised_columns(a.matrix(), a.group())) {
      folds.emplace(a.matrix(), problem.domain, weights);
    }
  }

  bool searches() const { return options.lambda.empty() && options.lambda_ratio.empty(); }
  bool is_oracle() const { return options.lambda_search == LambdaSearch::oracle; }

  std::unique_ptr<Steps> steps() const {
    return make_steps != nullptr ? make_steps(problem, dictionary) : working_set_steps(problem);
  }

  std::unique_ptr<Criterion> make_criterion() const {
    if (!searches()) return nullptr;
    if (options.noise) return stein_risk(problem, *options.noise);
    if (!is_oracle()) return folds ? prediction_error(*folds) : generalised_cv(problem);
    // All solvers end at one solution, so unless they are cut short the fastest may look for it.
    return true_error(problem, options.iterations ? steps() : working_set_steps(problem),
                      options.iterations);
  }

  std::string_view name;
  MakeSteps make_steps;
  Dictionary dictionary;
  SolverOptions options;
  std::vector<double> weights;
  Problem problem;
  Stopping stopping;
  std::optional<Folds> folds;
};

class Worker {
 public:
  explicit Worker(const Setup& setup)
      : setup_(setup), driver_(setup.problem, setup.steps()), criterion_(setup.make_criterion()) {}

  void solve(const Tile& tile, const Array& x_hat, std::span<Outcome> outcomes) {
    const SolverOptions& options = setup_.options;
    const Lambdas largest = options.lambda.empty() ? largest_lambdas(tile) : Lambdas();
    const Lambdas lambdas = choose_lambdas(tile, largest);
    const Observer observer = tile.observer();
    driver_.load(tile.b(), tile.start());
    if (criterion_ && !options.iterations && tile.start().cols == 0 &&
        setup_.make_steps != nullptr) {
      approach(largest, lambdas, observer);
    }
    driver_.solve(lambdas, setup_.stopping, observer);
    for (const Signal& signal : driver_.signals()) {
      outcomes[signal.slot] = {.method = setup_.name,
                               .lambda = signal.lambda / tile.scale(signal.slot),
                               .iterations = signal.steps,
                               .gap = signal.energy > 0 ? signal.gap / signal.energy : signal.gap,
                               .status = signal.status};
      if (options.debias) driver_.debias(signal.slot);
      tile.store(signal.slot, signal.x, x_hat);
    }
  }

 private:
  Lambdas largest_lambdas(const Tile& tile) {
    driver_.load(tile.b());
    Lambdas largest;
    for (const Signal& signal : driver_.signals()) {
      largest.push_back(lambda_max(setup_.problem, signal));
    }
    return largest;
  }

  Lambdas choose_lambdas(const Tile& tile, const Lambdas& largest) {
    if (criterion_) {
      criterion_->load(tile);
      return best_lambdas(setup_.problem, *criterion_, largest);
    }
    const SolverOptions& options = setup_.options;
    Lambdas lambdas(tile.size());
    for (size_t slot = 0; slot < tile.size(); ++slot) {
      lambdas[slot] = options.lambda.empty() ? options.lambda_ratio[0] * largest[slot]
                                             : options.lambda[0] * tile.scale(slot);
    }
    return lambdas;
  }

  /// A search may end at a tiny λ, which a first-order method would take very long to reach from
  /// zero. So it goes there along a rough path.
  void approach(Lambdas stages, const Lambdas& lambdas, const Observer& observer) {
    constexpr double kRatio = 0.2;
    constexpr double kRough = 0.2;
    const Stopping rough{
        .tol = 1, .relative_tol = kRough, .max_iterations = setup_.stopping.max_iterations};
    for (bool any = true; any;) {
      any = false;
      for (size_t slot = 0; slot < stages.size(); ++slot) {
        const bool above = kRatio * stages[slot] > 2 * lambdas[slot];
        stages[slot] = above ? kRatio * stages[slot] : std::nan("");
        any = any || above;
      }
      driver_.solve(stages, rough, observer);
    }
  }

  const Setup& setup_;
  Driver driver_;
  std::unique_ptr<Criterion> criterion_;
};

class LassoMethod final : public Method {
 public:
  LassoMethod(std::string_view name, MakeSteps make_steps, const Dictionary& dictionary,
              const SolverOptions& options)
      : setup_(name, make_steps, dictionary, options) {}

  void solve(const Batch& batch, const Array& x_hat, std::span<Outcome> outcomes) const override {
    if (setup_.is_oracle() && !batch.truth) {
      throw Error(
          "--lambda oracle needs the true x; give a bundle that holds it, or use --lambda cv");
    }
    solve_in_tiles(batch, x_hat, outcomes, signals_per_tile(), [&] { return Worker(setup_); });
  }

 private:
  /// More signals share a pass over A, but each may keep a Gram matrix and its factor.
  size_t signals_per_tile() const {
    constexpr double kTile = 8;
    constexpr double kTileCv = 4;
    const double side =
        static_cast<double>(std::min(setup_.problem.a.rows(), setup_.problem.a.cols()));
    const double bytes = side * side * sizeof(double);
    if (setup_.make_steps != nullptr && !setup_.folds)
      return setup_.searches() ? tile_size(3 * kTile, bytes) : 48;
    return setup_.folds ? tile_size(kTileCv, 10 * bytes) : tile_size(kTile, bytes);
  }

  Setup setup_;
};

}  // namespace

std::unique_ptr<Method> make_method(std::string_view name, MakeSteps make_steps,
                                    const Dictionary& dictionary, const SolverOptions& options) {
  const std::vector<double>& given = options.lambda.empty() ? options.lambda_ratio : options.lambda;
  if (!given.empty() && given[0] == 0 && !options.nonneg && dictionary.cols() > dictionary.rows()) {
    throw UsageError(fmt::format(
        "with λ = 0 this is least squares, which has no unique solution for a {} dictionary; give "
        "a small positive λ, such as --lambda-ratio 1e-6",
        dictionary.array().layout().shape()));
  }
  return std::make_unique<LassoMethod>(name, make_steps, dictionary, options);
}

}  // namespace stela::lasso
