// Orthogonal matching pursuit (Pati, Rezaiifar and Krishnaprasad, 1993), and for signals that share
// a support its simultaneous form (Tropp, Gilbert and Strauss, 2006).

#include <cmath>
#include <format>

#include "base/error.hpp"
#include "solvers/lasso/lasso.hpp"
#include "solvers/lasso/safe_scale.hpp"
#include "solvers/omp/fit.hpp"

namespace stela::omp {
namespace {

/// A correlation below this share of ‖b‖ is rounding error.
constexpr double kRounding = 1e-13;
/// Each atom costs a product and a pass over the factor of those before it, so on a large operator
/// the time grows with the cube of their number. So many reals take minutes.
constexpr size_t kMostOnLarge = 8192;

class Omp final : public Method {
 public:
  Omp(Operator a, const SolverOptions& options)
      : a_(std::move(a)),
        options_(options),
        penalty_(make_penalty(penalty_options(options), a_.cols(), a_.group())),
        problem_(a_, *penalty_) {}

  void solve(const Batch& batch, const Array& x_hat, std::span<Outcome> outcomes) const override {
    if ((options_.noise_oracle || options_.nonzeros_oracle) && !batch.truth) {
      throw Error(
          std::format("{} oracle needs the true x; give a bundle that holds it, or a number",
                      options_.noise_oracle ? "--noise" : "--nonzeros"));
    }
    const auto make_fit = options_.nonneg || a_.is_large() ? refitting_fit : projecting_fit;
    for_each_tile(
        batch, {a_.is_large() ? 1UZ : 16, options_.joint},
        [&] { return std::pair(make_fit(problem_), std::vector<Signal>()); },
        [&](auto& worker, const Tile& tile) {
          auto& [fit, signals] = worker;
          load(problem_, tile, tile.b(), {}, signals);
          for (Signal& signal : signals) {
            store(tile, signal, pursue(tile, signal, *fit), x_hat, tile.part_of(outcomes));
          }
        });
  }

 private:
  size_t most_atoms(const Tile& tile, const Signal& signal) const {
    const size_t independent = std::min(a_.rows(), a_.cols());
    if (!options_.nonzeros_oracle) return options_.nonzeros.value_or(independent);
    return std::min(independent, lasso::support(signal.part_of(tile.truth()), a_.group()).size());
  }

  /// The misfit at which to stop, if there is one.
  std::optional<double> noise_energy(const Tile& tile, const Signal& signal) const {
    if (options_.noise_oracle) return true_misfit(problem_, tile, signal);
    return options_.noise.transform([&](double noise) {
      return std::pow(noise * signal.unit, 2) * static_cast<double>(a_.rows() * options_.joint);
    });
  }

  Outcome pursue(const Tile& tile, Signal& signal, Fit& fit) const {
    const Observer observer = tile.observer();
    const size_t most = most_atoms(tile, signal);
    const std::optional<double> enough = noise_energy(tile, signal);
    Outcome outcome{.method = "omp", .status = Status::completed};
    fit.start(signal);
    while (fit.atoms() < most && !(enough && fit.misfit() <= *enough)) {
      const Peak best = fit.best_atom(signal);
      if (best.value <= kRounding * std::sqrt(2 * signal.energy)) break;
      if (a_.is_large() && a_.group() * fit.atoms() >= kMostOnLarge) {
        outcome.status = Status::unconverged;
        outcome.cause =
            "omp has taken as many atoms as it can on so large an operator; use --method lasso";
        break;
      }
      fit.add(best.coefficient * a_.group());
      if (fit.atoms() <= outcome.iterations) continue;
      outcome.iterations = fit.atoms();
      if (observer) fit.estimate();
      for (size_t col = 0; observer && col < options_.joint; ++col) {
        observer(signal.slot * options_.joint + col, outcome.iterations, signal.x.column(col));
      }
    }
    if (enough && fit.misfit() <= *enough + kRounding * kRounding * signal.energy *
                                                static_cast<double>(a_.rows())) {
      outcome.status = Status::converged;
    }
    fit.estimate();
    return outcome;
  }

  Operator a_;
  SolverOptions options_;
  std::unique_ptr<const Penalty> penalty_;
  Problem problem_;
};

void require_a_stop(const SolverOptions& options) {
  if (options.nonzeros || options.noise || options.nonzeros_oracle || options.noise_oracle) return;
  throw UsageError("omp needs to know when to stop; give --nonzeros or --noise");
}

std::unique_ptr<Method> make(const Operator& a, const SolverOptions& options) {
  const size_t independent = std::min(a.rows(), a.cols());
  if (options.nonzeros > independent) {
    throw UsageError(
        std::format("--nonzeros is {} but a {} dictionary has at most {} independent columns",
                    *options.nonzeros, a.shape(), independent));
  }
  if (a.is_large() && options.nonzeros > kMostOnLarge / a.group()) {
    throw UsageError(
        std::format("--nonzeros is {} but omp takes at most {} atoms on so large an operator; use "
                    "--method lasso",
                    *options.nonzeros, kMostOnLarge / a.group()));
  }
  return lasso::at_safe_scale(a, options, [](const Operator& safe, const SolverOptions& scaled) {
    return std::make_unique<Omp>(safe, scaled);
  });
}

}  // namespace
}  // namespace stela::omp

namespace stela {

SolverEntry omp_solver() {
  using enum Option;
  return {.name = "omp",
          .accepts = {nonzeros, noise, nonneg, joint},
          .check = omp::require_a_stop,
          .make = omp::make};
}

}  // namespace stela
