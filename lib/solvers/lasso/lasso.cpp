#include "solvers/lasso/lasso.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <format>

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
        std::format("the weights are {} but the dictionary has {} columns; give one for each",
                    weights.layout().shape(), count));
  }
  const Array plain = weights.as(Precision::f64, false);
  const std::span<const double> values(plain.reals<double>().data, count);
  for (size_t j = 0; j < count; ++j) {
    if (values[j] >= 0 && std::isfinite(values[j])) continue;
    throw Error(std::format("weight {} is {}; each must be zero or more", j + 1, values[j]));
  }
  return {values.begin(), values.end()};
}

/// Each signal's λmax. It leaves the driver at x = 0.
Lambdas largest_lambdas(Driver& driver, const Tile& tile) {
  driver.load(tile.b());
  Lambdas largest;
  for (const Signal& signal : driver.signals())
    largest.push_back(lambda_max(driver.problem(), signal));
  return largest;
}

class LassoMethod final : public Method {
 public:
  LassoMethod(std::string_view name, MakeSteps make_steps, const Dictionary& dictionary,
              const SolverOptions& options)
      : name_(name),
        make_steps_(make_steps),
        dictionary_(dictionary),
        options_(options),
        weights_(checked_weights(options.weights, dictionary.cols())),
        problem_(dictionary.matrix(), domain_of(dictionary.group(), options.nonneg), weights_) {
    stopping_.iterations = options.iterations;
    stopping_.tol = options.tol.value_or(stopping_.tol);
    stopping_.max_iterations = options.max_iterations.value_or(stopping_.max_iterations);
    const bool validates = searches() && !options.noise && !is_oracle();
    if (validates && !has_localised_columns(dictionary.matrix(), dictionary.group())) {
      folds_.emplace(dictionary.matrix(), problem_.domain, weights_);
    }
  }

  void solve(const Batch& batch, const Array& x_hat, std::span<Outcome> outcomes) const override {
    Lambdas found = searches() ? search(batch) : Lambdas();
    for_each_tile(
        batch, signals_per_tile(is_first_order()), [&] { return Driver(problem_, steps()); },
        [&](Driver& driver, const Tile& tile) {
          if (searches()) {
            const std::span own = tile.part_of(std::span(found));
            solve_for_found(driver, tile, {own.begin(), own.end()});
          } else {
            solve_for_given(driver, tile);
          }
          report(driver, tile, x_hat, tile.part_of(outcomes));
        });
  }

 private:
  bool searches() const { return options_.lambda.empty() && options_.lambda_ratio.empty(); }
  bool is_oracle() const { return options_.lambda_search == LambdaSearch::oracle; }
  bool is_first_order() const { return make_steps_ != nullptr; }

  std::unique_ptr<Steps> steps() const {
    return is_first_order() ? make_steps_(problem_, dictionary_) : working_set_steps(problem_);
  }

  /// A first-order solver keeps a few vectors for each signal, and a long queue keeps it busy while
  /// slow signals finish. The working-set solver may keep a Gram matrix and its factor.
  size_t signals_per_tile(bool first_order) const {
    const auto rows = static_cast<double>(problem_.a.rows());
    const auto cols = static_cast<double>(problem_.a.cols());
    if (first_order) return tile_size(options_.iterations ? 24 : 240, 100 * (rows + cols));
    return tile_size(8, 20 * std::pow(std::min(rows, cols), 2));
  }

  std::unique_ptr<Criterion> criterion() const {
    if (options_.noise) return stein_risk(problem_, *options_.noise);
    if (!is_oracle()) return folds_ ? prediction_error(*folds_) : generalised_cv(problem_);
    // All solvers end at one solution, so unless they are cut short the fastest may look for it.
    return true_error(problem_, options_.iterations ? steps() : working_set_steps(problem_),
                      options_.iterations);
  }

  /// In the units of the tiles.
  Lambdas search(const Batch& batch) const {
    if (is_oracle() && !batch.truth) {
      throw Error(
          "--lambda oracle needs the true x; give a bundle that holds it, or use --lambda cv");
    }
    Lambdas found(batch.b.cols());
    const bool first_order = is_first_order() && is_oracle() && options_.iterations;
    for_each_tile(
        batch, folds_ ? 1 : signals_per_tile(first_order),
        [&] { return std::pair(Driver(problem_, working_set_steps(problem_)), criterion()); },
        [&](auto& worker, const Tile& tile) {
          auto& [driver, judge] = worker;
          judge->load(tile);
          std::ranges::copy(best_lambdas(problem_, *judge, largest_lambdas(driver, tile)),
                            tile.part_of(std::span(found)).begin());
        });
    return found;
  }

  void solve_for_given(Driver& driver, const Tile& tile) const {
    const bool relative = options_.lambda.empty();
    Lambdas lambdas = relative ? largest_lambdas(driver, tile) : Lambdas(tile.size());
    for (size_t slot = 0; slot < tile.size(); ++slot) {
      lambdas[slot] = relative ? options_.lambda_ratio[0] * lambdas[slot]
                               : std::min(options_.lambda[0] * tile.scale(slot), DBL_MAX);
    }
    if (!relative || tile.start().cols > 0) driver.load(tile.b(), tile.start());
    driver.solve(lambdas, stopping_, tile.observer());
  }

  /// A search may end at a tiny λ, which a first-order method would take very long to reach from
  /// zero. So it goes there along a rough path.
  void solve_for_found(Driver& driver, const Tile& tile, const Lambdas& lambdas) const {
    constexpr double kRatio = 0.2;
    const Observer observer = tile.observer();
    if (is_first_order() && !options_.iterations && tile.start().cols == 0) {
      const Stopping rough{
          .tol = 1, .relative_tol = 0.05, .max_iterations = stopping_.max_iterations};
      Lambdas stages = largest_lambdas(driver, tile);
      while (!std::ranges::all_of(stages, [](double stage) { return std::isnan(stage); })) {
        for (size_t slot = 0; slot < stages.size(); ++slot) {
          stages[slot] *= kRatio * stages[slot] > 2 * lambdas[slot] ? kRatio : kSkip;
        }
        driver.solve(stages, rough, observer);
      }
    } else {
      driver.load(tile.b(), tile.start());
    }
    driver.solve(lambdas, stopping_, observer);
  }

  void report(Driver& driver, const Tile& tile, const Array& x_hat,
              std::span<Outcome> outcomes) const {
    for (const Signal& signal : driver.signals()) {
      outcomes[signal.slot] = {.method = name_,
                               .lambda = signal.lambda / tile.scale(signal.slot),
                               .iterations = signal.steps,
                               .gap = signal.energy > 0 ? signal.gap / signal.energy : signal.gap,
                               .status = signal.status};
      if (options_.debias) driver.debias(signal.slot);
      tile.store(signal.slot, signal.x, x_hat);
    }
  }

  std::string_view name_;
  MakeSteps make_steps_;
  Dictionary dictionary_;
  SolverOptions options_;
  std::vector<double> weights_;
  Problem problem_;
  Stopping stopping_;
  std::optional<Folds> folds_;
};

}  // namespace

std::unique_ptr<Method> make_method(std::string_view name, MakeSteps make_steps,
                                    const Dictionary& dictionary, const SolverOptions& options) {
  const std::vector<double>& given = options.lambda.empty() ? options.lambda_ratio : options.lambda;
  if (!given.empty() && given[0] == 0 && !options.nonneg && dictionary.cols() > dictionary.rows()) {
    throw UsageError(std::format(
        "with λ = 0 this is least squares, which has no unique solution for a {} dictionary; give "
        "a small positive λ, such as --lambda-ratio 1e-6",
        dictionary.array().layout().shape()));
  }
  return std::make_unique<LassoMethod>(name, make_steps, dictionary, options);
}

}  // namespace stela::lasso

namespace stela {
namespace {

SolverEntry lasso_entry(std::string_view name, lasso::MakeSteps steps) {
  using enum Option;
  return {.name = name,
          .needs = Offer::dense,
          .accepts = {lambda, lambda_ratio, noise, iterations, tol, max_iterations, nonneg, debias,
                      weights, init},
          .make = [=](const Operator& a, const SolverOptions& options) {
            return lasso::make_method(name, steps, a.dense(), options);
          }};
}

}  // namespace

SolverEntry lasso_solver() { return lasso_entry("lasso", nullptr); }
SolverEntry ista_solver() { return lasso_entry("ista", lasso::ista_steps); }
SolverEntry fista_solver() { return lasso_entry("fista", lasso::fista_steps); }
SolverEntry stela_solver() { return lasso_entry("stela", lasso::stela_steps); }
SolverEntry n_stela_solver() { return lasso_entry("n-stela", lasso::n_stela_steps); }

}  // namespace stela
