#include "api/tracing.hpp"

#include <cmath>

#include "metrics/signal_scores.hpp"

namespace stela {
namespace {

/// A signal's λ is known only once it is solved, so its whole course is kept until then.
constexpr size_t kSignalsAtOnce = 192;

}  // namespace

void TracedMethod::solve(const Batch& batch, const Array& x_hat,
                         std::span<Outcome> outcomes) const {
  for (size_t first = 0; first < outcomes.size(); first += kSignalsAtOnce) {
    const size_t count = std::min(kSignalsAtOnce, outcomes.size() - first);
    solve_part({batch.b.columns(first, count),
                batch.truth.columns(first, count),
                batch.start.columns(first, count),
                {}},
               x_hat.columns(first, count), outcomes.subspan(first, count));
  }
}

void TracedMethod::solve_part(Batch batch, const Array& x_hat, std::span<Outcome> outcomes) const {
  ScoreOptions options;
  options.weights = weights_;
  const auto score = [&](size_t signal, const Array& estimate) {
    return score_signals(
        {estimate, batch.truth.columns(signal, 1), batch.b.columns(signal, 1), dictionary_},
        options)[0];
  };
  std::vector<std::vector<SignalScore>> courses(outcomes.size());
  batch.observer = [&](size_t signal, size_t step, std::span<const double> x) {
    courses[signal].resize(step);
    courses[signal].back() =
        score(signal, Array::borrow({x_hat.rows(), 1, x_hat.complex()}, x.data()));
  };
  method_->solve(batch, x_hat, outcomes);

  for (size_t signal = 0; signal < courses.size(); ++signal) {
    if (!courses[signal].empty()) courses[signal].pop_back();
    courses[signal].push_back(score(signal, x_hat.columns(signal, 1)));
    const double lambda = std::isfinite(outcomes[signal].lambda) ? outcomes[signal].lambda : 0;
    std::vector<TracePoint> points;
    for (const SignalScore& step : courses[signal]) {
      points.push_back({step.estimate, step.measurement, step.objective(lambda)});
    }
    trace_.add(points);
  }
}

}  // namespace stela
