// The posterior mean and P(xⱼ ≠ 0), pooled from walks over supports.

#include <algorithm>
#include <array>
#include <cmath>

#include "metrics/nmse.hpp"
#include "solvers/bayes/engines.hpp"
#include "solvers/bayes/signal.hpp"
#include "solvers/bayes/walk.hpp"

namespace stela::bayes {
namespace {

/// Several short walks find more than one long one, as each may get stuck. It stops when three
/// agree, to within this share of the posterior variance.
constexpr size_t kAgreeing = 3;
constexpr double kAgreement = 0.5;
constexpr double kRounding = 1e-14;  // of ‖x‖², in that variance
/// For each nonzero. Scores that vary more are those of a walk that is still climbing.
constexpr double kMostScoreVariance = 100;
constexpr size_t kMostWalks = 12;
constexpr double kSweeps = 40;

/// Walks start in each combination of these: the size of the support, and g, both over M. A small g
/// keeps neighbours from cancelling, and only a large one can find those that truly do.
constexpr std::array kFirstSizes{1.0 / 3, 1.0 / 2, 1.0 / 4};
constexpr std::array kFirstVariances{1e2, 1.0, 1e12, 1e4};
/// If the first walks disagree on a b that is far cleaner, or on an x that cancels itself, the
/// others start with this share of b as noise.
constexpr double kHaze = 1e-3;

/// A walk costs about 100·N·k² operations on a support of k. This limit on N·k², for one walk and
/// for all but the last, holds a signal to seconds.
constexpr double kMostWork = 5e7;
constexpr double kLeastRoom = 10;

/// The N·k² of a support. A complex coefficient is two steps on twice the rows and columns. On a
/// large operator the LASSO is so much quicker that the sampler should soon give way to it.
double work_of(const Operator& a, double size) {
  return static_cast<double>(a.cols()) * std::pow(a.group(), 3) * size * size *
         (a.is_large() ? 4 : 1);
}

size_t affordable(const Operator& a) {
  return static_cast<size_t>(std::max(std::sqrt(kMostWork / work_of(a, 1)), kLeastRoom));
}

constexpr std::string_view kTooLarge =
    "its support is too large to sample; use --method auto, vamp or lasso";

/// An x whose energy is this many times that of b is believed only if a second walk finds it.
constexpr double kCancelling = 100;
constexpr std::string_view kUnconfirmed =
    "only one walk found its x, whose columns all but cancel; use --method auto or lasso";

class Sampler {
 public:
  Sampler(const Model& model, const SolverOptions& options)
      : model_(model),
        options_(options),
        ample_(std::min(model.a.rows(), model.a.cols())),
        regression_(model.a.columns(), model.coefficient, std::min(ample_, affordable(model.a))),
        walk_(regression_) {}

  void solve(const Tile& tile, const Array& x_hat, std::span<Outcome> outcomes) {
    const Observer observer = tile.observer();
    for (size_t slot = 0; slot < tile.size(); slot += model_.coefficient.width) {
      signal_.load(model_, tile, slot);
      const Outcome outcome = sample(observer);
      signal_.store<double>(pool_.x, pool_.nonzero, x_hat);
      signal_.report(outcome, pool_.noise, outcomes);
    }
  }

 private:
  Outcome sample(const Observer& observer) {
    regression_.pose(signal_.b());
    pool_.reset(model_.inverse_scales.size(), model_.columns);
    walks_.clear();
    Outcome outcome{.method = "mcmc", .status = Status::converged};
    if (regression_.energy() == 0) return outcome;
    const size_t most = options_.iterations.value_or(options_.max_iterations.value_or(kMostWalks));
    size_t agreeing = 0;
    for (double work = 0; outcome.iterations < most && (options_.iterations || work < kMostWork);) {
      const Random random(0, Stream::search, outcome.iterations);
      const bool fits =
          walk_.run(start(outcome.iterations), kSweeps, ample_, random, walks_.emplace_back());
      agreeing = pool();
      work += work_of(model_.a, walks_.back().size);
      ++outcome.iterations;
      if (observer) signal_.show<double>(observer, outcome.iterations, pool_.x);
      if (!fits) return {.method = "mcmc", .iterations = outcome.iterations, .cause = kTooLarge};
      if (!options_.iterations && agreeing >= kAgreeing) return outcome;
    }
    if (walks_.size() > 1 && agreeing == 1 && cancels(pool_))
      return {.method = "mcmc", .iterations = outcome.iterations, .cause = kUnconfirmed};
    outcome.status = Status::completed;
    return outcome;
  }

  Walk::Start start(size_t walk) const {
    const auto rows = static_cast<double>(model_.a.rows());
    const double size = std::ceil(kFirstSizes[walk % kFirstSizes.size()] * rows);
    const bool is_clean =
        pool_.noise * regression_.measurements() < kHaze * kHaze * regression_.energy();
    return {std::min(regression_.most(), static_cast<size_t>(size)),
            kFirstVariances[walk % kFirstVariances.size()] * rows,
            walk >= kAgreeing && (is_clean || cancels(pool_)) ? kHaze : 0};
  }

  bool cancels(const Averages& means) const {
    return energy_of(means.x) > kCancelling * regression_.energy();
  }

  /// Averages the walks, and returns how many agree with the best. One that is stuck scores lower
  /// than that by more than its own steps differ, and counts for that much less.
  size_t pool() {
    const Averages& best = *std::ranges::max_element(walks_, {}, &Averages::evidence);
    const double slack = std::sqrt(std::clamp(best.squared_score - best.score * best.score, 1.0,
                                              kMostScoreVariance * (best.size + 1)));
    const auto weight = [&](const Averages& walk) {
      return std::exp(std::min(walk.evidence + slack - best.evidence, 0.0));
    };
    double total = 0;
    for (const Averages& walk : walks_) total += weight(walk);
    pool_.reset(best.x.rows(), best.x.cols());
    const double size = energy_of(best.x);
    const double variance = best.energy - size;
    const double near =
        kAgreement * (cancels(best) ? std::min(variance, size / kCancelling) : variance);
    size_t agreeing = 0;
    for (const Averages& walk : walks_) {
      pool_.add(weight(walk) / total, walk);
      double apart = 0;
      for (size_t col = 0; col < best.x.cols(); ++col) {
        apart += squared_error<double, double>(walk.x.column(col), best.x.column(col)).error;
      }
      agreeing += (weight(walk) > 0.5 && apart <= near) || apart <= kRounding * size ? 1 : 0;
    }
    return agreeing;
  }

  const Model& model_;
  const SolverOptions& options_;
  size_t ample_;  // no support needs more coefficients
  Regression regression_;
  Walk walk_;
  Signal signal_;
  std::vector<Averages> walks_;
  Averages pool_;
};

class Mcmc final : public Method {
 public:
  Mcmc(const Operator& a, const SolverOptions& options) : model_(a, options), options_(options) {
    model_.a.columns();
  }

  void solve(const Batch& batch, const Array& x_hat, std::span<Outcome> outcomes) const override {
    for_each_tile(
        batch, {1, options_.joint}, [&] { return Sampler(model_, options_); },
        [&](Sampler& sampler, const Tile& tile) { sampler.solve(tile, x_hat, outcomes); });
  }

 private:
  Model model_;
  SolverOptions options_;
};

}  // namespace

// Each of k equal nonzeros stands √(M/k) standard errors above the others, and shows from about 5.
bool has_room_to_sample(const Operator& a) {
  return 25 * affordable(a) >= std::min(a.rows(), a.cols());
}

std::unique_ptr<Method> make_mcmc(const Operator& a, const SolverOptions& options) {
  return std::make_unique<Mcmc>(a, options);
}

}  // namespace stela::bayes

namespace stela {

SolverEntry mcmc_solver() {
  using enum Option;
  return {.name = "mcmc",
          .accepts = {iterations, max_iterations, nonneg, joint, probability},
          .make = bayes::make_mcmc};
}

}  // namespace stela
