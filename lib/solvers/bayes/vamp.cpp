// Vector approximate message passing (Rangan, Schniter and Fletcher, 2019) that learns its prior
// and the noise of each signal by expectation-maximisation (Fletcher and Schniter, 2017).

#include "solvers/bayes/vamp.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "linalg/gathered.hpp"
#include "solvers/bayes/basis_pursuit.hpp"
#include "solvers/bayes/vamp_estimate.hpp"
#include "solvers/tile.hpp"

namespace stela {
namespace {

constexpr size_t kDefaultIterations = 100;
constexpr size_t kTile = 48;

struct Try {
  size_t pursuit_iterations;  // beyond those of the try before
  Restart restart;
};

constexpr std::array kTries{Try{30, {.snr = 1e3, .held_steps = 0, .error = 0.1}},
                            Try{60, {.snr = 1e4, .held_steps = 5, .error = 0.01}}};

/// With few measurements, a wrong support can pass for a sparse x in some noise. So up to the first
/// of these ranks every signal gets a second try, and up to the other a third.
constexpr size_t kSmallRank = 96;
constexpr size_t kTinyRank = 48;
constexpr size_t kQuickTryIterations = 40;  // of each of those

/// What all the threads share.
template <class T>
struct Setup {
  Setup(const Dictionary& given, const SolverOptions& options, bool once)
      : dictionary(given),
        fixed_count(options.iterations.has_value()),
        tries_again(!once && !fixed_count),
        iterations(
            options.iterations.value_or(options.max_iterations.value_or(kDefaultIterations))),
        spectrum(given.normalized().svd(), given.cols() * given.group(),
                 domain_of(given.group(), options.nonneg)),
        u(column_list(given.normalized().svd().u.view())) {
    for (const double norm : given.norms())
      inverse_norms.insert(inverse_norms.end(), given.group(), norm > 0 ? 1 / norm : 0);
  }

  Dictionary dictionary;  // which owns U
  bool fixed_count;
  bool tries_again;
  size_t iterations;
  PackedSvd<T> spectrum;
  std::vector<const double*> u;
  std::vector<double> inverse_norms;  // for each real of x
};

template <class T>
class Worker {
 public:
  explicit Worker(const Setup<T>& setup) : setup_(setup), x_(setup.spectrum.cols) {}

  void solve(const Tile& tile, const Array& x_hat, std::span<Outcome> outcomes) {
    const Observer observer = tile.observer();
    Slots slots = start(tile);
    run(best_, slots, setup_.iterations, observer);
    if (setup_.tries_again) try_again(slots, observer);

    std::ranges::fill(outcomes, Outcome{.method = "vamp", .status = Status::converged});
    for (const size_t slot : slots) outcomes[slot].iterations = steps_[slot];
    if (!setup_.fixed_count)
      std::erase_if(slots, [&](size_t slot) { return best_[slot].surely_fits(); });
    project(best_, slots, &Estimate::x);
    for (size_t i = 0; i < slots.size(); ++i) {
      outcomes[slots[i]].status = verdict(best_[slots[i]], spectra_.column(i));
    }
    for (size_t slot = 0; slot < tile.size(); ++slot)
      tile.store(slot, unscaled(best_[slot]), x_hat);
  }

 private:
  using Estimate = VampEstimate<T>;
  using Estimates = std::vector<Estimate>;
  using Slots = std::vector<size_t>;

  /// Returns the signals whose answer is not simply zero.
  Slots start(const Tile& tile) {
    const size_t rank = setup_.spectrum.s.size();
    best_.resize(tile.size());
    rivals_.resize(tile.size());
    steps_.assign(tile.size(), 0);
    messages_.reset(x_.size(), tile.size());
    spectra_.reset(rank, tile.size());
    corrections_.reset(rank, tile.size());
    y_.reset(rank, tile.size());
    inner_products(setup_.u, column_list(tile.b()), tile.b().rows, column_list(y_.view()));
    Slots slots;
    for (size_t slot = 0; slot < tile.size(); ++slot) {
      best_[slot].start(setup_.spectrum, tile.b().column(slot), y_.column(slot));
      if (!best_[slot].is_trivial()) slots.push_back(slot);
    }
    return slots;
  }

  /// A dense x with noise and a sparse x without can both be fixed points. Further tries look for
  /// the sparse one from near the x of least ℓ₁ norm, and the evidence decides.
  void try_again(Slots slots, const Observer& observer) {
    const size_t rank = y_.rows();
    if (rank == x_.size()) return;  // Ax = b has one solution at most
    if (rank > kSmallRank)
      std::erase_if(slots, [&](size_t slot) { return !best_[slot].is_doubtful(); });
    if (slots.empty()) return;
    const size_t rival_iterations =
        rank > kSmallRank ? setup_.iterations : std::min(setup_.iterations, kQuickTryIterations);
    pursuit_.start(setup_.spectrum, y_, slots);
    for (const Try& next : std::span(kTries).first(rank <= kTinyRank ? kTries.size() : 1)) {
      const std::vector<size_t> shown = steps_;
      const size_t iterations = std::min(setup_.iterations, next.pursuit_iterations);
      pursuit_.advance(iterations);
      for (size_t i = 0; i < slots.size(); ++i) {
        steps_[slots[i]] += iterations;
        pursuit_.estimate(i, messages_.column(0));
        rivals_[slots[i]].start_again(best_[slots[i]], messages_.column(0), next.restart);
      }
      run(rivals_, slots, rival_iterations, {});
      // An observer sees the best x so far, which may change at the last step.
      const auto show = [&](size_t slot, size_t step) {
        observer(slot, step, unscaled(best_[slot]));
      };
      for (const size_t slot : observer ? slots : Slots()) {
        for (size_t step = shown[slot] + 1; step < steps_[slot]; ++step) show(slot, step);
      }
      keep_the_better(slots);
      for (const size_t slot : observer ? slots : Slots()) show(slot, steps_[slot]);
    }
  }

  void keep_the_better(Slots slots) {
    std::erase_if(slots, [&](size_t slot) {
      return rivals_[slot].is_restless() || rivals_[slot].agrees_with(best_[slot]);
    });
    for (Estimates* estimates : {&best_, &rivals_})
      exchange(*estimates, slots, &Estimate::weigh_measurements, &Estimate::weigh_prior);
    for (const size_t slot : slots) {
      if (rivals_[slot].log_evidence() > best_[slot].log_evidence())
        std::swap(best_[slot], rivals_[slot]);
    }
  }

  void run(Estimates& estimates, Slots live, size_t iterations, const Observer& observer) {
    for (size_t step = 1; step <= iterations && !live.empty(); ++step) {
      exchange(estimates, live, &Estimate::fit_measurements, &Estimate::apply_prior);
      for (const size_t slot : live) {
        ++steps_[slot];
        if (observer) observer(slot, step, unscaled(estimates[slot]));
      }
      if (setup_.fixed_count) continue;
      std::erase_if(live, [&](size_t slot) { return estimates[slot].has_settled(); });
    }
  }

  /// Takes each listed signal's r₂ through Vᵀ to the `linear` half, and back through V to the
  /// other.
  void exchange(Estimates& estimates, const Slots& slots,
                void (Estimate::*linear)(std::span<T>, std::span<T>),
                void (Estimate::*sparse)(std::span<T>)) {
    project(estimates, slots, &Estimate::r2);
    for (size_t i = 0; i < slots.size(); ++i)
      (estimates[slots[i]].*linear)(spectra_.column(i), corrections_.column(i));
    const View<T> r = messages_.view().columns(0, slots.size());
    setup_.spectrum.v.multiply(corrections_.view().columns(0, slots.size()), r, r);
    for (size_t i = 0; i < slots.size(); ++i) (estimates[slots[i]].*sparse)(r.column(i));
  }

  /// Gathers a vector of each listed signal in messages_, and Vᵀ times it in spectra_.
  void project(const Estimates& estimates, const Slots& slots,
               const Vector<T>& (Estimate::*vector)() const) {
    for (size_t i = 0; i < slots.size(); ++i) {
      std::ranges::copy((estimates[slots[i]].*vector)(), messages_.column(i).begin());
    }
    setup_.spectrum.v_transposed.multiply(messages_.view().columns(0, slots.size()),
                                          spectra_.view().columns(0, slots.size()));
  }

  Status verdict(const Estimate& estimate, std::span<T> z) const {
    const bool fits = estimate.fits(z);
    if (setup_.fixed_count) return std::isfinite(z[0]) ? Status::completed : Status::unconverged;
    if (fits && estimate.has_settled()) return Status::converged;
    return fits && !estimate.is_restless() ? Status::completed : Status::unconverged;
  }

  /// x for the columns as they were given.
  std::span<const double> unscaled(const Estimate& estimate) {
    std::ranges::transform(estimate.x(), setup_.inverse_norms, x_.begin(), std::multiplies());
    return x_;
  }

  const Setup<T>& setup_;

  Estimates best_;
  Estimates rivals_;
  BasisPursuit<T> pursuit_;
  std::vector<size_t> steps_;  // of all the tries
  Matrix<double> y_;
  Matrix<T> messages_;
  Matrix<T> spectra_;
  Matrix<T> corrections_;
  std::vector<double> x_;
};

template <class T>
class Vamp final : public Method {
 public:
  Vamp(const Dictionary& dictionary, const SolverOptions& options, bool once)
      : setup_(dictionary, options, once) {}

  void solve(const Batch& batch, const Array& x_hat, std::span<Outcome> outcomes) const override {
    for_each_tile(
        batch, kTile, [&] { return Worker<T>(setup_); },
        [&](Worker<T>& worker, const Tile& tile) {
          worker.solve(tile, x_hat, tile.part_of(outcomes));
        });
  }

 private:
  Setup<T> setup_;
};

std::unique_ptr<Method> make(const Dictionary& dictionary, const SolverOptions& options,
                             bool once) {
  if (options.precision == Precision::f64)
    return std::make_unique<Vamp<double>>(dictionary, options, once);
  return std::make_unique<Vamp<float>>(dictionary, options, once);
}

}  // namespace

std::unique_ptr<Method> make_vamp(const Dictionary& dictionary, const SolverOptions& options) {
  return make(dictionary, options, false);
}

std::unique_ptr<Method> make_one_try_vamp(const Dictionary& dictionary,
                                          const SolverOptions& options) {
  return make(dictionary, options, true);
}

SolverEntry vamp_solver() {
  using enum Option;
  return {.name = "vamp",
          .needs = Offer::dense,
          .accepts = {iterations, max_iterations, nonneg, single_precision},
          .make = [](const Operator& a, const SolverOptions& options) {
            return make_vamp(a.dense(), options);
          }};
}

}  // namespace stela
