#include "solvers/lasso/driver.hpp"

#include <cfloat>
#include <cmath>

#include "linalg/vectors.hpp"
#include "solvers/lasso/active_set.hpp"
#include "solvers/lasso/certificate.hpp"

namespace stela::lasso {
namespace {

/// Signals that advance together: enough to share a pass over A, few enough to stay in the cache.
constexpr size_t kMostLive = 24;
/// A gap below this share of ½‖b‖² is rounding error.
constexpr double kRounding = 8 * DBL_EPSILON;
/// The full certificate costs a factorisation, so it is tried only this often.
constexpr size_t kFullCheckInterval = 16;

/// Moves a start to the nearest point of the domain, with zeros for the zero columns.
void make_feasible(const Problem& problem, Vector<>& x) {
  for (size_t j = 0; j < x.size(); ++j) {
    if (problem.a.norms()[j] == 0 || (problem.domain == Domain::nonnegative && x[j] < 0)) x[j] = 0;
  }
}

}  // namespace

void Driver::load(View<const double> b, View<const double> start) {
  signals_.resize(b.cols);
  progress_.resize(b.cols);
  steps_->reset(b.cols);
  std::vector<Signal*> all;
  for (size_t slot = 0; slot < b.cols; ++slot) {
    Signal& signal = signals_[slot];
    signal.slot = slot;
    signal.steps = 0;
    signal.b.assign(b.column(slot));
    signal.energy = Vectors<double>::dot(signal.b, signal.b) / 2;
    signal.residual.assign(signal.b);
    signal.x.reset(problem_.a.cols());
    signal.correlation.reset(problem_.a.cols());
    if (start.cols > 0) {
      signal.x.assign(start.column(slot));
      make_feasible(problem_, signal.x);
      update_residual(problem_, signal);
    }
    all.push_back(&signal);
  }
  update_correlations(problem_, all);
}

void Driver::solve(const Lambdas& lambdas, const Stopping& stopping, const Observer& observer) {
  std::vector<Signal*> live;
  for (auto next = signals_.begin();;) {
    for (; next != signals_.end() && live.size() < kMostLive; ++next) {
      if (begin(*next, lambdas[next->slot], stopping)) live.push_back(&*next);
    }
    if (live.empty()) return;
    steps_->advance(live);
    update_correlations(problem_, live);
    std::erase_if(live, [&](Signal* signal) {
      ++signal->steps;
      ++signal->steps_taken;
      const bool finished = is_finished(*signal, stopping);
      if (observer) observer(signal->slot, signal->steps, signal->x);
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
  if (signal.steps == 0 && !signal.fixed_count) drop_if_worse_than_zero(signal);
  return !is_finished(signal, stopping);
}

void Driver::drop_if_worse_than_zero(Signal& signal) {
  const double misfit = Vectors<double>::dot(signal.residual, signal.residual) / 2;
  const double penalty = signal.lambda * weighted_l1(signal.x, problem_.weights, problem_.domain);
  if (misfit + penalty <= signal.energy) return;
  signal.x.reset(signal.x.size());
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
      std::min(stopping.tol * signal.energy,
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
