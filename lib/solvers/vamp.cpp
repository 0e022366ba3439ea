// Vector approximate message passing (Rangan, Schniter and Fletcher, 2019) that learns its prior
// and the noise of each signal by expectation-maximisation (Fletcher and Schniter, 2017).

#include "solvers/vamp.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/gathered.hpp"
#include "solvers/basis_pursuit.hpp"
#include "solvers/tile.hpp"
#include "solvers/vamp_estimate.hpp"

namespace stela {
namespace {

constexpr size_t kDefaultIterations = 100;
constexpr size_t kPursuitIterations = 30;
constexpr size_t kSecondTryIterations = 40;
constexpr size_t kTile = 48;

/// What all the threads share.
template <class T>
struct Setup {
  Setup(const Dictionary& given, const SolverOptions& options, bool once)
      : dictionary(given),
        fixed_count(options.iterations.has_value()),
        tries_again(!once && !fixed_count),
        iterations(
            options.iterations.value_or(options.max_iterations.value_or(kDefaultIterations))) {
    const Svd& svd = given.normalized().svd();
    spectrum = {Vector<T>(svd.values.size()), given.cols() * given.group(),
                domain_of(given.group(), options.nonneg)};
    if (svd.values.empty()) return;
    std::ranges::copy(svd.values, spectrum.s.begin());
    u = column_list(svd.u.view());
    v = PackedMatrix<T>(svd.v.view());
    v_transposed = PackedMatrix<T>(svd.v.view(), Transpose::yes);
  }

  Dictionary dictionary;
  bool fixed_count;
  bool tries_again;
  size_t iterations;
  Spectrum<T> spectrum;
  std::vector<const double*> u;
  PackedMatrix<T> v;
  PackedMatrix<T> v_transposed;
};

template <class T>
class Worker {
 public:
  explicit Worker(const Setup<T>& setup) : setup_(setup), x_(setup.spectrum.cols) {}

  void solve(const Tile& tile, const Array& x_hat, std::span<Outcome> outcomes) {
    const Observer observer = tile.observer();
    const Slots slots = start(tile);
    run(first_, slots, setup_.iterations, observer);
    if (setup_.tries_again) try_again(slots, observer);

    std::ranges::fill(outcomes, Outcome{.method = "vamp", .status = Status::converged});
    project(first_, slots, &Estimate::x);
    for (size_t i = 0; i < slots.size(); ++i) {
      outcomes[slots[i]].iterations = steps_[slots[i]];
      outcomes[slots[i]].status = verdict(first_[slots[i]], spectra_.column(i));
    }
    for (size_t slot = 0; slot < tile.size(); ++slot)
      tile.store(slot, unscaled(first_[slot]), x_hat);
  }

 private:
  using Estimate = VampEstimate<T>;
  using Estimates = std::vector<Estimate>;
  using Slots = std::vector<size_t>;

  /// Returns the signals whose answer is not simply zero.
  Slots start(const Tile& tile) {
    const size_t rank = setup_.spectrum.s.size();
    first_.resize(tile.size());
    second_.resize(tile.size());
    pursuits_.resize(tile.size());
    steps_.assign(tile.size(), 0);
    messages_.reset(x_.size(), tile.size());
    spectra_.reset(rank, tile.size());
    corrections_.reset(rank, tile.size());
    y_.reset(rank, tile.size());
    inner_products(setup_.u, column_list(tile.b()), tile.b().rows, column_list(y_.view()));
    Slots slots;
    for (size_t slot = 0; slot < tile.size(); ++slot) {
      first_[slot].start(setup_.spectrum, tile.b().column(slot), y_.column(slot));
      if (!first_[slot].is_trivial()) slots.push_back(slot);
    }
    return slots;
  }

  /// A dense x with noise and a sparse x without can both be fixed points. A second try looks for
  /// the sparse one from near the x of least ℓ₁ norm, and the evidence decides between them.
  void try_again(Slots slots, const Observer& observer) {
    std::erase_if(slots, [&](size_t slot) { return !first_[slot].is_doubtful(); });
    for (const size_t slot : slots) pursuits_[slot].start(setup_.spectrum, first_[slot].y());
    for (size_t step = 0; step < std::min(setup_.iterations, kPursuitIterations); ++step)
      iterate(pursuits_, slots);
    for (const size_t slot : slots) second_[slot].start_again(first_[slot], pursuits_[slot].x());
    run(second_, slots, std::min(setup_.iterations, kSecondTryIterations), {});

    const Slots winners = keep_better_tries(slots);
    for (size_t i = 0; observer && i < slots.size(); ++i) {
      // It sees the first try's x until the last step.
      const size_t slot = slots[i];
      const Estimate& shown = (std::ranges::binary_search(winners, slot) ? second_ : first_)[slot];
      for (size_t step = shown.steps() + 1; step <= steps_[slot]; ++step)
        observer(slot, step, unscaled(step < steps_[slot] ? shown : first_[slot]));
    }
  }

  /// Swaps the two tries where the second is the better, and returns those signals.
  Slots keep_better_tries(Slots slots) {
    std::erase_if(slots, [&](size_t slot) {
      return second_[slot].is_restless() || second_[slot].agrees_with(first_[slot]);
    });
    for (Estimates* estimates : {&first_, &second_})
      exchange(*estimates, slots, &Estimate::weigh_measurements, &Estimate::weigh_prior);
    std::erase_if(slots, [&](size_t slot) {
      return !(second_[slot].log_evidence() > first_[slot].log_evidence());
    });
    for (const size_t slot : slots) std::swap(first_[slot], second_[slot]);
    return slots;
  }

  void run(Estimates& estimates, Slots live, size_t iterations, const Observer& observer) {
    for (size_t step = 1; step <= iterations && !live.empty(); ++step) {
      iterate(estimates, live);
      for (size_t i = 0; observer && i < live.size(); ++i)
        observer(live[i], step, unscaled(estimates[live[i]]));
      if (setup_.fixed_count) continue;
      std::erase_if(live, [&](size_t slot) { return estimates[slot].has_settled(); });
    }
  }

  template <class State>
  void iterate(std::vector<State>& states, const Slots& slots) {
    exchange(states, slots, &State::fit_measurements, &State::apply_prior);
    for (const size_t slot : slots) ++steps_[slot];
  }

  /// Takes each listed signal's r₂ through Vᵀ to its `linear` half, and back through V to the
  /// other.
  template <class State>
  void exchange(std::vector<State>& states, const Slots& slots,
                void (State::*linear)(std::span<T>, std::span<T>),
                void (State::*sparse)(std::span<T>)) {
    project(states, slots, &State::r2);
    for (size_t i = 0; i < slots.size(); ++i)
      (states[slots[i]].*linear)(spectra_.column(i), corrections_.column(i));
    const View<T> r = messages_.view().columns(0, slots.size());
    setup_.v.multiply(corrections_.view().columns(0, slots.size()), r, r);
    for (size_t i = 0; i < slots.size(); ++i) (states[slots[i]].*sparse)(r.column(i));
  }

  /// Gathers a vector of each listed signal in messages_, and Vᵀ times it in spectra_.
  template <class State>
  void project(const std::vector<State>& states, const Slots& slots,
               const Vector<T>& (State::*vector)() const) {
    for (size_t i = 0; i < slots.size(); ++i) {
      std::ranges::copy((states[slots[i]].*vector)(), messages_.column(i).begin());
    }
    setup_.v_transposed.multiply(messages_.view().columns(0, slots.size()),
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
    const std::span<const double> norms = setup_.dictionary.norms();
    const size_t shift = setup_.dictionary.group() - 1;
    for (size_t j = 0; j < x_.size(); ++j) {
      x_[j] = norms[j >> shift] > 0 ? estimate.x()[j] / norms[j >> shift] : 0;
    }
    return x_;
  }

  const Setup<T>& setup_;

  Estimates first_;
  Estimates second_;
  std::vector<BasisPursuit<T>> pursuits_;
  std::vector<size_t> steps_;  // of both tries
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

}  // namespace stela
