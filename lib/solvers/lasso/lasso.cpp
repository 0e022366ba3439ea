#include "solvers/lasso/lasso.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <format>
#include <ranges>
#include <utility>

#include "base/error.hpp"
#include "solvers/lasso/certificate.hpp"
#include "solvers/lasso/cross_validation.hpp"
#include "solvers/lasso/safe_scale.hpp"
#include "solvers/lasso/snapshots.hpp"

namespace stela::lasso {
namespace {

bool sets_lambda(const SolverOptions& options) {
  return !options.lambda.empty() || !options.lambda_ratio.empty() || options.lambda_search ||
         options.noise || options.noise_oracle;
}

/// Each signal's λmax. It leaves the driver at rest.
Lambdas largest_lambdas(Driver& driver, const Tile& tile) {
  driver.load(tile, tile.b());
  Lambdas largest;
  for (const Signal& signal : driver.signals())
    largest.push_back(lambda_max(driver.problem(), signal));
  return largest;
}

/// A LASSO solver as a Method: it finds each signal's λ, drives the steps and reports.
class LassoMethod final : public Method {
 public:
  LassoMethod(std::string_view name, MakeSteps make_steps, Operator a, const SolverOptions& options)
      : name_(name),
        make_steps_(make_steps),
        a_(std::move(a)),
        options_(options),
        penalty_(make_penalty(penalty_options(options), a_.cols(), a_.group())),
        problem_(a_, *penalty_) {
    stopping_.iterations = options.iterations;
    stopping_.tol = options.tol.value_or(stopping_.tol);
    stopping_.max_iterations = options.max_iterations.value_or(stopping_.max_iterations);
    const bool validates = searches() && !knows_noise() && !is_oracle() && !a_.is_large();
    if (validates && !has_localised_columns(problem_.a))
      folds_.emplace(problem_, options.intercept);
  }

  void solve(const Batch& batch, const Array& x_hat, std::span<Outcome> outcomes) const override {
    const Lambdas found = searches() ? search(batch) : Lambdas();
    for_each_tile(
        batch, {signals_per_tile(is_first_order()), options_.joint},
        [&] { return Driver(problem_, make_steps_(problem_)); },
        [&](Driver& driver, const Tile& tile) {
          if (searches()) {
            const auto own = tile.part_of(std::span(found)) | std::views::stride(options_.joint);
            solve_for_found(driver, tile, std::ranges::to<Lambdas>(own));
          } else {
            solve_for_given(driver, tile);
          }
          report(driver, tile, x_hat, tile.part_of(outcomes));
        });
  }

 private:
  bool searches() const { return options_.lambda.empty() && options_.lambda_ratio.empty(); }
  bool knows_noise() const { return options_.noise || options_.noise_oracle; }
  bool is_oracle() const { return options_.lambda_search == LambdaSearch::oracle; }
  bool is_first_order() const { return make_steps_ != lasso_steps; }

  /// A first-order solver keeps a few vectors for each signal, and a long queue keeps it busy while
  /// slow signals finish. The working-set solver may keep a Gram matrix and its factor.
  size_t signals_per_tile(bool first_order) const {
    const auto rows = static_cast<double>(problem_.a.rows());
    const auto cols = static_cast<double>(problem_.a.cols());
    if (first_order) return tile_size(options_.iterations ? 24 : 240, 100 * (rows + cols));
    return tile_size(8, 20 * std::pow(std::min(rows, cols), 2));
  }

  std::unique_ptr<Criterion> criterion() const {
    if (knows_noise()) return stein_risk(problem_, options_.noise);
    if (!is_oracle()) return folds_ ? folds_->prediction_error() : generalised_cv(problem_);
    // All solvers end at one solution, so unless they are cut short the fastest may look for it.
    return true_error(problem_, options_.iterations ? make_steps_ : lasso_steps,
                      options_.iterations);
  }

  /// For each column, in the units of the tiles.
  Lambdas search(const Batch& batch) const {
    if ((is_oracle() || options_.noise_oracle) && !batch.truth) {
      throw Error(
          std::format("{} oracle needs the true x; give a bundle that holds it, or use --lambda cv",
                      is_oracle() ? "--lambda" : "--noise"));
    }
    Lambdas found(batch.b.cols());
    const bool first_order = is_first_order() && is_oracle() && options_.iterations;
    for_each_tile(
        batch, {folds_ ? 1 : signals_per_tile(first_order), options_.joint},
        [&] { return std::pair(Driver(problem_, lasso_steps(problem_)), criterion()); },
        [&](auto& worker, const Tile& tile) {
          auto& [driver, judge] = worker;
          judge->load(tile);
          const Lambdas best = best_lambdas(problem_, *judge, largest_lambdas(driver, tile));
          const std::span own = tile.part_of(std::span(found));
          for (size_t col = 0; col < own.size(); ++col) own[col] = best[col / options_.joint];
        });
    return found;
  }

  void solve_for_given(Driver& driver, const Tile& tile) const {
    const bool relative = options_.lambda.empty();
    Lambdas lambdas =
        relative ? largest_lambdas(driver, tile) : Lambdas(tile.size() / options_.joint);
    if (!relative || tile.start().cols > 0) driver.load(tile, tile.b(), tile.start());
    for (const Signal& signal : driver.signals()) {
      double& lambda = lambdas[signal.slot];
      lambda = relative ? options_.lambda_ratio[0] * lambda
                        : std::min(options_.lambda[0] * signal.unit, DBL_MAX);
    }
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
      driver.load(tile, tile.b(), tile.start());
    }
    driver.solve(lambdas, stopping_, observer);
  }

  void report(Driver& driver, const Tile& tile, const Array& x_hat,
              std::span<Outcome> outcomes) const {
    for (const Signal& signal : driver.signals()) {
      const Outcome outcome{
          .method = name_,
          .lambda = signal.lambda / signal.unit,
          .iterations = signal.steps,
          .gap = signal.yardstick() > 0 ? signal.gap / signal.yardstick() : signal.gap,
          .status = signal.status};
      if (options_.debias) driver.debias(signal.slot);
      store(tile, signal, outcome, x_hat, outcomes);
    }
  }

  std::string_view name_;
  MakeSteps make_steps_;
  Operator a_;
  SolverOptions options_;
  std::unique_ptr<const Penalty> penalty_;
  Problem problem_;
  Stopping stopping_;
  std::optional<Folds> folds_;
};

void refuse_senseless(const SolverOptions& options) {
  const auto refuse = [](bool condition, const char* reason) {
    if (condition) throw UsageError(reason);
  };
  refuse(
      options.joint > 1 && (options.simplex || options.lower || options.upper),
      "--joint cannot be combined with --simplex, --lower or --upper, which hold for each signal "
      "alone; give --joint 1, or use --nonneg");
  if (!options.simplex) return;
  refuse(sets_lambda(options) || options.weights || options.standardize,
         "under --simplex ‖x‖₁ is always 1, so a λ or its weights would change nothing; leave out "
         "--lambda, --lambda-ratio, --noise, --weights and --standardize");
  refuse(options.debias,
         "--simplex shrinks nothing, so --debias has nothing to undo; leave it out");
}

std::unique_ptr<Method> make_method(std::string_view name, MakeSteps make_steps, const Operator& a,
                                    SolverOptions options) {
  const bool bounded = options.lower || options.upper;
  const bool ridged = options.ridge > 0.0;
  // Bounds alone ask for bounded least squares, if that has one solution.
  const bool fits_bounds = bounded && !sets_lambda(options) && !options.ridge && !options.weights &&
                           !options.standardize && a.cols() <= a.rows();
  if (options.simplex || fits_bounds) options.lambda = {0};
  const std::vector<double>& given = options.lambda.empty() ? options.lambda_ratio : options.lambda;
  if (!given.empty() && given[0] == 0 && a.cols() > a.rows() &&
      !(options.nonneg || options.simplex || bounded || ridged)) {
    throw UsageError(std::format(
        "with λ = 0 this is least squares, which has no unique solution for a {} dictionary; give "
        "a small positive λ, such as --lambda-ratio 1e-6",
        a.shape()));
  }
  // The choice of λ counts the measurements, and x ≥ 0 would not survive a rotation.
  if (const size_t reals = a.group() * a.rows();
      options.joint > reals && !given.empty() && !options.nonneg) {
    const size_t joint = std::exchange(options.joint, reals);
    return with_fewer_snapshots(make_method(name, make_steps, a, options), joint);
  }
  return at_safe_scale(a, options, [&](const Operator& safe, const SolverOptions& scaled) {
    return std::make_unique<LassoMethod>(name, make_steps, safe, scaled);
  });
}

SolverEntry entry(std::string_view name, MakeSteps make_steps) {
  using enum Option;
  return {.name = name,
          .accepts = {lambda, lambda_ratio, noise, iterations, tol, max_iterations, nonneg, debias,
                      weights, init, joint, simplex, bounds, ridge, standardize},
          .check = refuse_senseless,
          .make = [=](const Operator& a, const SolverOptions& options) {
            return make_method(name, make_steps, a, options);
          }};
}

}  // namespace
}  // namespace stela::lasso

namespace stela {

PenaltyOptions penalty_options(const SolverOptions& options) {
  return {.weights = options.weights,
          .nonneg = options.nonneg,
          .lower = options.lower,
          .upper = options.upper,
          .simplex = options.simplex,
          .ridge = options.ridge.value_or(0),
          .ridge_weights = options.ridge_weights,
          .joint = options.joint};
}

std::unique_ptr<Method> make_lasso(const Operator& a, const SolverOptions& options) {
  return lasso::make_method("lasso", lasso::lasso_steps, a, options);
}

SolverEntry lasso_solver() { return lasso::entry("lasso", lasso::lasso_steps); }
SolverEntry ista_solver() { return lasso::entry("ista", lasso::ista_steps); }
SolverEntry fista_solver() { return lasso::entry("fista", lasso::fista_steps); }
SolverEntry stela_solver() { return lasso::entry("stela", lasso::stela_steps); }
SolverEntry n_stela_solver() { return lasso::entry("n-stela", lasso::n_stela_steps); }

}  // namespace stela
