#include "solvers/bayes/auto.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "base/lazy.hpp"
#include "base/threads.hpp"
#include "metrics/least_squares.hpp"
#include "metrics/nmse.hpp"
#include "solvers/bayes/noise_check.hpp"
#include "solvers/bayes/vamp.hpp"
#include "solvers/lasso/lasso.hpp"
#include "synth/signals.hpp"

namespace stela {
namespace {

constexpr double kMostNormRatio = 10;
constexpr double kProbeSnr = 40;
constexpr double kMostProbeLoss = 3;  // dB
constexpr size_t kTinyRank = 48;
constexpr double kLambdaOverNoise = 0.5;  // for a unit column, near the limit of recovery

/// VAMP's prior is the same for every unit column, which is far from the user's units otherwise.
bool has_even_columns(const Dictionary& dictionary) {
  const double largest = std::ranges::max(dictionary.norms());
  return largest > 0 && std::ranges::all_of(dictionary.norms(), [&](double norm) {
           return norm == 0 || kMostNormRatio * norm >= largest;
         });
}

/// No statistic of A is known to tell where VAMP works, so this tries it: on easy synthetic
/// signals, it must come close to least squares on the true support.
bool passes_probe(const Dictionary& dictionary, const SolverOptions& options) {
  const size_t rank = dictionary.normalized().svd().values.size() / dictionary.group();
  const SignalModel model{.nonzeros = divide_up(rank, 10),
                          .snr = kProbeSnr,
                          .amplitude = options.nonneg ? Amplitude::positive : Amplitude::gaussian};
  // Long signals vary less, so fewer will do.
  const size_t count = std::clamp<size_t>(divide_up(64'000, rank), 12, 256);
  Examples probe =
      SignalSource(dictionary, model, 0, Stream::probes).draw(0, count, Precision::f64);
  const View<double> x = probe.x.reals<double>();
  for (size_t row = 0; row < x.rows; ++row) {
    if (dictionary.norms()[row / dictionary.group()] > 0) continue;
    for (size_t col = 0; col < count; ++col) x(row, col) = 0;  // nothing could recover these
  }

  const Array estimate(probe.x.layout());
  std::vector<Outcome> outcomes(count);
  // A second try would hide a dictionary on which VAMP stumbles. On a tiny one, any may need it.
  const auto make = rank <= kTinyRank ? make_vamp : make_one_try_vamp;
  make(dictionary, options)->solve({probe.b, {}, {}, {}}, estimate, outcomes);
  const Array bound = probe.x.clone();
  parallel_for(count, [&](size_t i) {
    refit_on_support(dictionary, probe.b.reals<double>().column(i),
                     bound.reals<double>().column(i));
  });
  return nmse_db(estimate, probe.x) <= nmse_db(bound, probe.x) + kMostProbeLoss;
}

/// Solves just the listed signals of the batch.
void solve_some(const Method& method, std::span<const size_t> signals, const Batch& batch,
                const Array& x_hat, std::span<Outcome> outcomes) {
  Batch part{batch.b.pick(signals), {}, {}, {}};
  if (batch.observer) {
    part.observer = [&](size_t i, size_t step, std::span<const double> x) {
      batch.observer(signals[i], step, x);
    };
  }
  const Array part_x = x_hat.pick(signals);
  std::vector<Outcome> part_outcomes(signals.size());
  method.solve(part, part_x, part_outcomes);
  for (size_t i = 0; i < signals.size(); ++i) {
    std::memcpy(x_hat.columns(signals[i], 1).data(), part_x.columns(i, 1).data(),
                x_hat.layout().column_bytes());
    outcomes[signals[i]] = part_outcomes[i];
  }
}

class Auto final : public Method {
 public:
  Auto(const Dictionary& dictionary, const SolverOptions& options)
      : dictionary_(dictionary), options_(options) {
    if (!has_even_columns(dictionary)) return;
    vamp_ = make_vamp(dictionary, options);
    trusts_vamp_ = passes_probe(dictionary, options);
  }

  void solve(const Batch& batch, const Array& x_hat, std::span<Outcome> outcomes) const override {
    if (!vamp_) return fallback().solve(batch, x_hat, outcomes);
    vamp_->solve({batch.b, {}, {}, {}}, x_hat, outcomes);
    trusts_vamp_ ? redo_failures(batch, x_hat, outcomes) : cross_validate(batch, x_hat, outcomes);
  }

 private:
  // Both of these take VAMP's result. An observer should see only the run that counts, which is not
  // known beforehand, so they repeat that one for it.

  void redo_failures(const Batch& batch, const Array& x_hat, std::span<Outcome> outcomes) const {
    std::vector<size_t> accepted;
    std::vector<size_t> rejected;
    for (size_t i = 0; i < outcomes.size(); ++i) {
      (outcomes[i].status == Status::unconverged ? rejected : accepted).push_back(i);
    }
    if (batch.observer && !accepted.empty()) solve_some(*vamp_, accepted, batch, x_hat, outcomes);
    if (!rejected.empty()) solve_some(fallback(), rejected, batch, x_hat, outcomes);
  }

  /// Near the limit of recovery the folds fail where all the rows would not, and cross-validation
  /// takes signal for noise. VAMP's x cannot be trusted here, but it can show that up.
  void cross_validate(const Batch& batch, const Array& x_hat, std::span<Outcome> outcomes) const {
    const auto reals = [&](const Array& array) {
      return array.as(Precision::f64, x_hat.complex());
    };
    const Array witnesses = reals(x_hat).clone();
    fallback().solve({batch.b, {}, {}, {}}, x_hat, outcomes);
    const Array b = reals(batch.b);
    const Array estimates = reals(x_hat);
    std::vector<std::optional<double>> noise(outcomes.size());
    parallel_for(noise.size(), [&](size_t i) {
      noise[i] =
          lower_noise(dictionary_, b.reals<double>().column(i), estimates.reals<double>().column(i),
                      witnesses.reals<double>().column(i));
    });
    const double per_noise = kLambdaOverNoise * std::ranges::max(dictionary_.norms());
    std::vector<size_t> kept;
    for (size_t i = 0; i < noise.size(); ++i) {
      const double lambda = per_noise * noise[i].value_or(INFINITY);
      if (lambda > 0 && lambda < outcomes[i].lambda) {
        SolverOptions options = options_;
        options.lambda = {lambda};
        solve_some(*make_lasso(options), std::array{i}, batch, x_hat, outcomes);
      } else {
        kept.push_back(i);
      }
    }
    if (batch.observer && !kept.empty()) solve_some(fallback(), kept, batch, x_hat, outcomes);
  }

  std::unique_ptr<Method> make_lasso(const SolverOptions& options) const {
    return stela::make_lasso(dictionary_, options);
  }

  const Method& fallback() const {
    return *lasso_.get([&] { return make_lasso(options_); });
  }

  Dictionary dictionary_;
  SolverOptions options_;
  std::unique_ptr<Method> vamp_;
  bool trusts_vamp_ = false;
  Lazy<std::unique_ptr<Method>> lasso_;
};

}  // namespace

std::unique_ptr<Method> make_auto(const Dictionary& dictionary, const SolverOptions& options) {
  return std::make_unique<Auto>(dictionary, options);
}

SolverEntry auto_solver() {
  using enum Option;
  return {.name = "auto",
          .needs = Offer::dense,
          .accepts = {tol, max_iterations, nonneg, single_precision},
          .make = [](const Operator& a, const SolverOptions& options) {
            return make_auto(a.dense(), options);
          }};
}

}  // namespace stela
