// Vector approximate message passing (Rangan, Schniter and Fletcher, 2019) that learns its prior
// and the noise of each signal by expectation-maximisation (Fletcher and Schniter, 2017).

#include <algorithm>
#include <optional>
#include <ranges>

#include "solvers/bayes/engines.hpp"
#include "solvers/bayes/vamp_engine.hpp"

namespace stela::bayes {
namespace {

constexpr size_t kDefaultIterations = 100;
/// Wherever VAMP works, its steps are small well before so many.
constexpr size_t kAmpleIterations = 50;
constexpr size_t kTile = 48;

constexpr std::string_view kRestless =
    "vamp does not come to rest, as happens where the columns of A are coherent; use --method mcmc "
    "or auto";

class Worker {
 public:
  Worker(const Model& model, const SolverOptions& options, const Batch& batch, const Array& x_hat,
         std::span<Outcome> outcomes)
      : model_(model),
        options_(options),
        iterations_(
            options.iterations.value_or(options.max_iterations.value_or(kDefaultIterations))),
        may_refine_(!options.precision && !options.iterations &&
                    batch.b.precision() == Precision::f64),
        x_hat_(x_hat),
        outcomes_(outcomes) {}

  void solve(const Tile& tile) {
    const size_t width = model_.coefficient.width;
    observer_ = tile.observer();
    signals_.resize(tile.size() / width);
    Places places;
    for (size_t place = 0; place < signals_.size(); ++place) {
      signals_[place].load(model_, tile, place * width);
      places.push_back(place);
    }
    if (options_.precision != Precision::f64) {
      if (!rough_) rough_.emplace(model_);
      rough_->start(signals_, places, tile.wants_probability());
      places = run(*rough_, places, may_refine_);
      if (places.empty()) return;
    }
    if (!fine_) fine_.emplace(model_);
    fine_->start(signals_, places, tile.wants_probability());
    for (const size_t place : rough_ ? places : Places()) (*fine_)[place].resume((*rough_)[place]);
    run(*fine_, places, false);
  }

 private:
  using Places = std::vector<size_t>;

  /// Delivers each signal, but for those that it returns to be carried on with more digits.
  template <class T>
  Places run(VampEngine<T>& engine, Places live, bool may_refine) {
    Places done;
    Places unfinished;
    std::erase_if(live, [&](size_t place) {
      if (engine[place].is_trivial()) deliver(place, engine[place], Status::converged);
      return engine[place].is_trivial();
    });
    while (!live.empty()) {
      engine.step(live);
      std::erase_if(live, [&](size_t place) {
        VampEstimate<T>& estimate = engine[place];
        const size_t steps = estimate.beliefs().steps;
        const bool diverged = estimate.has_diverged();
        if (diverged) estimate.give_up();
        if (observer_) signals_[place].show(observer_, steps, estimate.x());
        if (diverged) {
          deliver(place, estimate, Status::unconverged, kRestless);
        } else if (may_refine && steps < iterations_ && estimate.lacks_digits()) {
          unfinished.push_back(place);
        } else if (steps == iterations_ || (!options_.iterations && estimate.has_settled())) {
          done.push_back(place);
        } else {
          return false;
        }
        return true;
      });
    }
    const Places misfits = engine.misfits(done);
    for (const size_t place : done)
      judge(place, engine[place], !std::ranges::contains(misfits, place));
    return unfinished;
  }

  template <class T>
  void judge(size_t place, const VampEstimate<T>& estimate, bool fits) {
    const bool had_time = iterations_ >= kAmpleIterations;
    if (!fits) return deliver(place, estimate, Status::unconverged, kRestless);
    if (estimate.has_settled())
      return deliver(place, estimate, options_.iterations ? Status::completed : Status::converged);
    if (estimate.trembles(had_time) || (options_.iterations && !had_time))
      return deliver(place, estimate, Status::completed);
    deliver(place, estimate, Status::unconverged, had_time ? kRestless : "");
  }

  template <class T>
  void deliver(size_t place, const VampEstimate<T>& estimate, Status status,
               std::string_view cause = {}) {
    const Beliefs& beliefs = estimate.beliefs();
    signals_[place].store(estimate.x(), estimate.nonzero(), x_hat_);
    signals_[place].report(
        {.method = "vamp", .iterations = beliefs.steps, .status = status, .cause = cause},
        beliefs.noise, outcomes_);
  }

  const Model& model_;
  const SolverOptions& options_;
  size_t iterations_;
  bool may_refine_;
  const Array& x_hat_;
  std::span<Outcome> outcomes_;

  Observer observer_;
  std::vector<Signal> signals_;
  std::optional<VampEngine<float>> rough_;
  std::optional<VampEngine<double>> fine_;
};

class Vamp final : public Method {
 public:
  Vamp(const Operator& a, const SolverOptions& options) : model_(a, options), options_(options) {
    // Here, its factorisation has all the threads.
    if (options.precision == Precision::f64) {
      model_.a.spectrum<double>();
    } else {
      model_.a.spectrum<float>();
    }
  }

  void solve(const Batch& batch, const Array& x_hat, std::span<Outcome> outcomes) const override {
    constexpr double kBytesPerUnknown = 64;
    const size_t most =
        tile_size(kTile, kBytesPerUnknown * static_cast<double>(model_.inverse_scales.size()));
    for_each_tile(
        batch, {most, options_.joint},
        [&] { return Worker(model_, options_, batch, x_hat, outcomes); },
        [](Worker& worker, const Tile& tile) { worker.solve(tile); });
  }

 private:
  Model model_;
  SolverOptions options_;
};

}  // namespace

std::unique_ptr<Method> make_vamp(const Operator& a, const SolverOptions& options) {
  return std::make_unique<Vamp>(a, options);
}

}  // namespace stela::bayes

namespace stela {

SolverEntry vamp_solver() {
  using enum Option;
  return {.name = "vamp",
          .needs = Offer::spectrum,
          .accepts = {iterations, max_iterations, nonneg, single_precision, joint, probability},
          .make = bayes::make_vamp};
}

}  // namespace stela
