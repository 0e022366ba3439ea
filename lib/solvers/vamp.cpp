// Vector approximate message passing (Rangan, Schniter and Fletcher, 2019) that learns its prior
// and the noise of each signal by expectation-maximisation (Fletcher and Schniter, 2017). It runs
// on unit columns, A = U·diag(s)·Vᵀ.

#include "solvers/vamp.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "linalg/gathered.hpp"
#include "linalg/posterior.hpp"
#include "linalg/vector.hpp"
#include "linalg/vectors.hpp"
#include "solvers/tile.hpp"

namespace stela {
namespace {

constexpr double kDefaultIterations = 100;
constexpr double kDamping = 0.85;
constexpr double kFirstSnr = 100;
constexpr double kFirstRate = 0.3;
constexpr double kNoisePasses = 1;
constexpr double kPriorPasses = 1;
constexpr double kMacKay = 1;
constexpr double kTune = 0;
/// It has converged when a step's square is this share of the error that it expects of itself.
constexpr double kSettled = 1e-4;
/// It has failed if the last step's square is above this share of ‖x‖².
constexpr double kRestless = 0.01;

template <class T>
struct Setup {
  Setup(const Dictionary& given, const SolverOptions& options)
      : dictionary(given),
        svd(given.normalized().svd()),
        domain(domain_of(given.group(), options.nonneg)),
        fixed(options.iterations.has_value()),
        iterations(
            options.iterations.value_or(options.max_iterations.value_or(kDefaultIterations))),
        s(svd.values.size()) {
    std::ranges::copy(svd.values, s.begin());
    u = column_list(svd.u.view());
    if (s.size() == 0) return;
    v = PackedMatrix<T>(svd.v.view());
    v_transposed = PackedMatrix<T>(svd.v.view(), Transpose::yes);
  }

  Dictionary dictionary;
  const Svd& svd;
  Domain domain;
  bool fixed;
  size_t iterations;
  Vector<T> s;
  std::vector<const double*> u;
  PackedMatrix<T> v;
  PackedMatrix<T> v_transposed;
};

/// The state of one signal. Each half of an iteration hands the other a message: x is r plus
/// Gaussian noise of variance τ.
template <class T>
class Estimate {
 public:
  using V = Vectors<T>;

  /// y = Uᵀb.
  void start(const Setup<T>& setup, std::span<const double> b, std::span<const double> y) {
    setup_ = &setup;
    rows_ = static_cast<double>(b.size());
    cols_ = static_cast<double>(setup.v.rows());
    rank_ = static_cast<double>(y.size());
    energy_ = Vectors<double>::dot(b, b);
    outside_ = rank_ < rows_ ? std::max(0.0, energy_ - Vectors<double>::dot(y, y)) : 0;
    y_.reset(y.size());
    std::ranges::copy(y, y_.begin());
    for (Vector<T>* vector : {&x_, &last_x_, &r2_}) vector->reset(setup.svd.v.rows());

    tau2_ = energy_ / V::dot(setup.s, setup.s);
    noise_ = energy_ / rows_ / kFirstSnr;
    least_variance_ = tau2_ * std::pow(std::numeric_limits<T>::epsilon(), 2);
    prior_ = {kFirstRate * rank_ / cols_, tau2_ / (kFirstRate * rank_ / cols_), setup.domain};
    steps_ = 0;
  }

  bool is_trivial() const { return energy_ == 0 || rank_ == 0; }
  size_t steps() const { return steps_; }
  const Vector<T>& x() const { return x_; }
  const Vector<T>& r2() const { return r2_; }

  /// The linear estimate. Given z = Vᵀr₂, which it overwrites, it writes Vᵀ(r₁ − r₂).
  void fit_measurements(std::span<T> z, std::span<T> out) {
    subtract_from_y(z);
    WienerSums sums;
    for (int pass = 0; pass < kNoisePasses; ++pass) {
      sums = wiener_filter<T>(z, setup_->s, tau2_, noise_, out);
      const double learnt = kMacKay ? (sums.misfit + outside_) / (rows_ - rank_ + sums.unexplained)
                                    : (sums.misfit + outside_ + noise_ * sums.explained) / rows_;
      noise_ = std::max(learnt, least_variance_);
    }
    V::combine(static_cast<T>(cols_ / sums.explained), out, 0, out, out);
    tau1_ = std::max(tau2_ * (cols_ - rank_ + sums.unexplained) / sums.explained, least_variance_);
  }

  /// The sparse estimate, given r₁, which it overwrites.
  void apply_prior(std::span<T> r1) {
    std::swap(x_, last_x_);
    Moments sums;
    for (int pass = 0; pass < kPriorPasses; ++pass) {
      sums = denoise<T>(r1, tau1_, prior_, x_);
      prior_.rate = std::clamp(sums.nonzeros / cols_, 0.1 / cols_, 0.999);
      prior_.variance = std::max(sums.energy / sums.nonzeros, least_variance_);
      if (kTune && pass + 1 < kPriorPasses) {
        const double miss = V::parabola(x_, x_, r1, r1).curvature;
        tau1_ = std::max((miss + sums.variance) / cols_, least_variance_);
      }
    }
    expected_error_ = sums.variance;

    const double alpha = std::clamp(sums.variance / cols_ / tau1_, 1e-6, 0.99);
    const double damping = steps_++ == 0 ? 1 : kDamping;
    V::combine(static_cast<T>(1 / (1 - alpha)), x_, static_cast<T>(-alpha / (1 - alpha)), r1, r1);
    V::interpolate(r2_, r1, static_cast<T>(damping), r2_);
    tau2_ =
        std::pow(std::lerp(std::sqrt(tau2_), std::sqrt(tau1_ * alpha / (1 - alpha)), damping), 2);
    V::combine(1, x_, -1, last_x_, last_x_);
    change_ = V::dot(last_x_, last_x_);
  }

  bool has_settled() const {
    constexpr double kRounding = std::max(30.0 * std::numeric_limits<T>::epsilon(), 1e-12);
    return change_ <= kSettled * expected_error_ + kRounding * kRounding * V::dot(x_, x_);
  }

  /// Given z = Vᵀx, which it overwrites.
  Status verdict(std::span<T> z) const {
    if (is_trivial()) return Status::converged;
    subtract_from_y(z);
    const bool fits = V::dot(z, z) + outside_ <= 1.001 * energy_;
    if (fits && has_settled()) return Status::converged;
    return fits && change_ <= kRestless * V::dot(x_, x_) ? Status::completed : Status::unconverged;
  }

 private:
  /// z ← y − s ⊙ z
  void subtract_from_y(std::span<T> z) const {
    V::multiply(setup_->s, z, z);
    V::combine(1, y_, -1, z, z);
  }

  const Setup<T>* setup_ = nullptr;
  double rows_ = 0;
  double cols_ = 0;
  double rank_ = 0;
  double energy_ = 0;   // ‖b‖²
  double outside_ = 0;  // the part of it that A cannot reach
  Vector<T> y_;
  Vector<T> x_;
  Vector<T> last_x_;
  Vector<T> r2_;
  double tau1_ = 0;
  double tau2_ = 0;
  double noise_ = 0;
  double least_variance_ = 0;
  SpikeAndSlab prior_;
  double expected_error_ = 0;
  double change_ = 0;
  size_t steps_ = 0;
};

template <class T>
class Worker {
 public:
  explicit Worker(const Setup<T>& setup) : setup_(setup), x_(setup.svd.v.rows()) {}

  void solve(const Tile& tile, const Array& x_hat, std::span<Outcome> outcomes) {
    const Observer observer = tile.observer();
    start(tile);
    std::vector<size_t> all;
    for (size_t slot = 0; slot < tile.size(); ++slot) all.push_back(slot);
    std::vector<size_t> live = all;
    std::erase_if(live, [&](size_t slot) { return estimates_[slot].is_trivial(); });
    for (size_t step = 1; step <= setup_.iterations && !live.empty(); ++step) {
      iterate(live);
      if (observer) {
        for (const size_t slot : live) observer(slot, step, in_given_columns(slot));
      }
      if (setup_.fixed) continue;
      std::erase_if(live, [&](size_t slot) { return estimates_[slot].has_settled(); });
    }

    if (setup_.s.size() > 0) project(all, &Estimate<T>::x);
    for (const size_t slot : all) {
      const Status status = estimates_[slot].verdict(spectra_.column(slot));
      outcomes[slot] = {.method = "vamp",
                        .iterations = estimates_[slot].steps(),
                        .status = setup_.fixed ? Status::completed : status};
      tile.store(slot, in_given_columns(slot), x_hat);
    }
  }

 private:
  void start(const Tile& tile) {
    const size_t rank = setup_.s.size();
    estimates_.resize(tile.size());
    messages_.reset(x_.size(), tile.size());
    spectra_.reset(rank, tile.size());
    corrections_.reset(rank, tile.size());
    y_.reset(rank, tile.size());
    inner_products(setup_.u, column_list(tile.b()), tile.b().rows, column_list(y_.view()));
    for (size_t slot = 0; slot < tile.size(); ++slot) {
      estimates_[slot].start(setup_, tile.b().column(slot), y_.column(slot));
    }
  }

  void iterate(std::span<const size_t> live) {
    project(live, &Estimate<T>::r2);
    for (size_t i = 0; i < live.size(); ++i) {
      estimates_[live[i]].fit_measurements(spectra_.column(i), corrections_.column(i));
    }
    const View<T> r = messages_.view().columns(0, live.size());
    setup_.v.multiply(corrections_.view().columns(0, live.size()), r, r);
    for (size_t i = 0; i < live.size(); ++i) estimates_[live[i]].apply_prior(r.column(i));
  }

  /// Gathers a vector of each listed signal in messages_, and Vᵀ times it in spectra_.
  void project(std::span<const size_t> slots, const Vector<T>& (Estimate<T>::*vector)() const) {
    for (size_t i = 0; i < slots.size(); ++i) {
      std::ranges::copy((estimates_[slots[i]].*vector)(), messages_.column(i).begin());
    }
    setup_.v_transposed.multiply(messages_.view().columns(0, slots.size()),
                                 spectra_.view().columns(0, slots.size()));
  }

  std::span<const double> in_given_columns(size_t slot) {
    const std::span<const double> norms = setup_.dictionary.norms();
    const size_t shift = setup_.dictionary.group() - 1;
    for (size_t j = 0; j < x_.size(); ++j) {
      x_[j] = norms[j >> shift] > 0 ? estimates_[slot].x()[j] / norms[j >> shift] : 0;
    }
    return x_;
  }

  const Setup<T>& setup_;
  std::vector<Estimate<T>> estimates_;
  Matrix<double> y_;
  Matrix<T> messages_;
  Matrix<T> spectra_;
  Matrix<T> corrections_;
  std::vector<double> x_;
};

template <class T>
class Vamp final : public Method {
 public:
  Vamp(const Dictionary& dictionary, const SolverOptions& options) : setup_(dictionary, options) {}

  void solve(const Batch& batch, const Array& x_hat, std::span<Outcome> outcomes) const override {
    constexpr size_t kTile = 48;
    for_each_tile(
        batch, kTile, [&] { return Worker<T>(setup_); },
        [&](Worker<T>& worker, const Tile& tile) {
          worker.solve(tile, x_hat, tile.part_of(outcomes));
        });
  }

 private:
  Setup<T> setup_;
};

}  // namespace

std::unique_ptr<Method> make_vamp(const Dictionary& dictionary, const SolverOptions& options) {
  if (options.precision == Precision::f64)
    return std::make_unique<Vamp<double>>(dictionary, options);
  return std::make_unique<Vamp<float>>(dictionary, options);
}

}  // namespace stela
