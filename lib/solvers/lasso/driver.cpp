#include "solvers/lasso/driver.hpp"

#include <cfloat>
#include <cmath>

#include "solvers/lasso/certificate.hpp"
#include "solvers/lasso/refit.hpp"

namespace stela::lasso {
namespace {

/// Signals that advance together: enough to share a pass over A, few enough to stay in the cache.
constexpr size_t kMostLive = 24;
/// A gap below this share of ½‖b‖² is rounding error.
constexpr double kRounding = 8 * DBL_EPSILON;
/// The full certificate costs a factorisation, so it is tried only this often.
constexpr size_t kFullCheckInterval = 16;

double objective(const Problem& problem, const Signal& signal) {
  return misfit(signal) / 2 + problem.penalty.value(signal.x, signal.lambda);
}

}  // namespace

void Driver::load(const Tile& tile, View<const double> b, View<const double> start) {
  lasso::load(problem_, tile, b, start, signals_);
  progress_.resize(signals_.size());
  steps_->reset(signals_.size());
}

void Driver::solve(const Lambdas& lambdas, const Stopping& stopping, const Observer& observer) {
  std::vector<Signal*> live;
  for (auto next = signals_.begin();;) {
    for (; next != signals_.end() && live.size() * problem_.width() < kMostLive; ++next) {
      if (begin(*next, lambdas[next->slot], stopping)) live.push_back(&*next);
    }
    if (live.empty()) return;
    steps_->advance(live);
    update_correlations(problem_, live);
    std::erase_if(live, [&](Signal* signal) {
      ++signal->steps;
      ++signal->steps_taken;
      const bool finished = is_finished(*signal, stopping);
      for (size_t col = 0; observer && col < problem_.width(); ++col) {
        observer(signal->slot * problem_.width() + col, signal->steps, signal->x.column(col));
      }
      return finished;
    });
  }
}

void Driver::debias(size_t slot) {
  Signal& signal = signals_[slot];
  steps_->settle(signal);
  refit(problem_, signal, support(signal.x, problem_.group()));
}

/// False if the signal needs no step.
bool Driver::begin(Signal& signal, double lambda, const Stopping& stopping) {
  if (std::isnan(lambda)) return false;
  signal.lambda = lambda;
  signal.steps_taken = 0;
  signal.fixed_count = stopping.iterations.has_value();
  if (signal.steps == 0 && !signal.fixed_count) drop_if_worse_than_rest(signal);
  return !is_finished(signal, stopping);
}

void Driver::drop_if_worse_than_rest(Signal& signal) {
  const double given = objective(problem_, signal);
  if (given <= signal.energy) return;
  Matrix<double> start(signal.x.view());
  problem_.penalty.rest(signal.x, signal.unit);
  update_residual(problem_, signal);
  if (given < objective(problem_, signal)) signal.x = std::move(start);
  refresh(problem_, signal);
}

bool Driver::is_finished(Signal& signal, const Stopping& stopping) {
  if (stopping.iterations) {
    const bool last = signal.steps_taken == *stopping.iterations;
    is_certified(signal, stopping, last);
    signal.status = Status::completed;
    return last;
  }
  signal.status = Status::converged;
  if (is_certified(signal, stopping, false) && (signal.gap == 0 || steps_->may_stop(signal))) {
    if (signal.steps_taken > 0) steps_->settle(signal);
    if (is_certified(signal, stopping, true)) return true;
  }
  if (signal.steps < stopping.max_iterations && !has_stalled(signal)) return false;
  if (!is_certified(signal, stopping, true)) signal.status = Status::unconverged;
  return true;
}

/// Also records the objective, the gap and its target. The gap is a proven one if `thorough`.
bool Driver::is_certified(Signal& signal, const Stopping& stopping, bool thorough) const {
  const Certificate certificate =
      thorough ? full_certificate(problem_, signal) : quick_certificate(problem_, signal);
  signal.objective = certificate.objective;
  signal.gap = certificate.gap;
  signal.target_gap =
      std::min(stopping.tol * signal.yardstick(),
               std::max(stopping.relative_tol * signal.objective, kRounding * signal.energy));
  return signal.gap <= signal.target_gap &&
         (certificate.valid || signal.steps_taken % kFullCheckInterval == 0);
}

/// FISTA is not monotone, and its ripples lengthen with time, so the patience grows too.
bool Driver::has_stalled(const Signal& signal) {
  Progress& best = progress_[signal.slot];
  if (signal.steps_taken == 0) best = {signal.objective, signal.gap, 0};
  if (signal.objective < best.objective || signal.gap < best.gap) {
    best = {std::min(best.objective, signal.objective), std::min(best.gap, signal.gap),
            signal.steps_taken};
  }
  return signal.steps_taken > 2 * best.step + 50;
}

}  // namespace stela::lasso
