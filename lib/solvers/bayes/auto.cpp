#include <algorithm>
#include <cmath>
#include <functional>
#include <list>
#include <numeric>

#include "base/lazy.hpp"
#include "linalg/vectors.hpp"
#include "solvers/bayes/engines.hpp"
#include "solvers/lasso/lasso.hpp"
#include "solvers/segments.hpp"
#include "solvers/subset.hpp"
#include "solvers/tile.hpp"

namespace stela::bayes {
namespace {

/// The cross-validated LASSO, with the nearest that it has to probabilities and a noise: its
/// support, and its residual over the rows that the support leaves free.
class LastResort final : public Method {
 public:
  LastResort(const Operator& a, const SolverOptions& options)
      : a_(a), joint_(options.joint), lasso_(make_lasso(a, options)) {}

  void solve(const Batch& batch, const Array& x_hat, std::span<Outcome> outcomes) const override {
    lasso_->solve(batch, x_hat, outcomes);
    for_each_tile(
        {batch.b, {}, x_hat, {}, batch.probability}, {1, joint_},
        [&] { return Vector<>(a_.rows() * a_.group()); },
        [&](Vector<>& residual, const Tile& tile) {
          describe(tile, residual, tile.part_of(outcomes));
        });
  }

 private:
  void describe(const Tile& tile, Vector<>& residual, std::span<Outcome> outcomes) const {
    const View<const double> x = tile.start();
    std::vector<double> nonzero(a_.cols());
    double misfit = 0;
    for (size_t slot = 0; slot < tile.size(); ++slot) {
      for (size_t row = 0; row < x.rows; ++row) {
        if (x(row, slot) != 0) nonzero[row / a_.group()] = 1;
      }
      a_.columns().apply(x.column(slot), residual);
      Vectors<double>::combine(1, tile.b().column(slot), -1, residual, residual);
      misfit += Vectors<double>::dot(residual, residual) / static_cast<double>(tile.size());
    }
    const double spare =
        static_cast<double>(a_.rows()) - std::reduce(nonzero.begin(), nonzero.end());
    for (size_t slot = 0; slot < tile.size(); ++slot) {
      tile.store_probability(slot, nonzero);
      if (spare > 0) outcomes[slot].noise = std::sqrt(misfit / spare) / tile.scale(slot);
    }
  }

  Operator a_;
  size_t joint_;
  std::unique_ptr<Method> lasso_;
};

/// Methods in order. Each gets the signals for which the one before gave a cause: more iterations
/// would not have helped it.
class Auto final : public Method {
 public:
  Auto(const Operator& a, const SolverOptions& options) {
    SolverOptions unlimited = options;
    unlimited.max_iterations.reset();
    const auto least_squares = [=] { return make_least_squares(a, unlimited); };
    // On a tall A, VAMP comes to the same answer as least squares, and sooner.
    const bool is_tall = a.rows() > a.cols();
    if (!is_tall && may_need_no_prior(a)) add(least_squares);
    if (passes_probe(a)) add([=] { return make_vamp(a, options); });
    if (is_tall && may_need_no_prior(a)) add(least_squares);
    if (has_room_to_sample(a)) add([=] { return make_mcmc(a, unlimited); });
    add([=] { return std::make_unique<LastResort>(a, options); });
  }

  void solve(const Batch& batch, const Array& x_hat, std::span<Outcome> outcomes) const override {
    // An observer should see only the run that counts, which is not known beforehand, so that one
    // is repeated for it.
    Batch unobserved = batch;
    unobserved.observer = {};
    std::vector<size_t> left(outcomes.size());
    std::ranges::iota(left, 0);
    for (const Stage& stage : stages_) {
      if (left.empty()) return;
      const Method& method = *stage.method.get(stage.make);
      if (&stage == &stages_.back()) return solve_some(method, left, batch, x_hat, outcomes);
      solve_some(method, left, unobserved, x_hat, outcomes);
      const auto solved =
          std::ranges::stable_partition(left, [&](size_t i) { return !outcomes[i].cause.empty(); });
      if (batch.observer) solve_some(method, solved, batch, x_hat, outcomes);
      left.erase(solved.begin(), solved.end());
    }
  }

 private:
  struct Stage {
    std::function<std::unique_ptr<Method>()> make;
    Lazy<std::unique_ptr<Method>> method;
  };
  void add(std::function<std::unique_ptr<Method>()> make) {
    stages_.emplace_back().make = std::move(make);
  }

  std::list<Stage> stages_;
};

}  // namespace
}  // namespace stela::bayes

namespace stela {

SolverEntry auto_solver() {
  using enum Option;
  return {.name = "auto",
          .accepts = {tol, max_iterations, nonneg, single_precision, joint, probability},
          .make = [](const Operator& a, const SolverOptions& options) {
            const auto make = [=](const Operator& part) -> std::unique_ptr<Method> {
              return std::make_unique<bayes::Auto>(part, options);
            };
            auto segmented = make_segmented(a, options.joint, make);
            return segmented ? std::move(segmented) : make(a);
          }};
}

}  // namespace stela
