// STELA and N-STELA. Equation numbers are those of Hemsing, Schynol and Pesavento, "Learned
// Successive Convex Approximation for Sparse Signal Recovery".

#include <algorithm>

#include "linalg/vectors.hpp"
#include "solvers/lasso/steps.hpp"

namespace stela::lasso {
namespace {

using V = Vectors<double>;

/// Entries shrink by a factor per step and never reach zero. Every so often those that have become
/// negligible are cleared, before they are subnormal and slow.
constexpr size_t kFlushInterval = 32;
constexpr double kNegligible = 1e-100;

/// Minimises slope·γ + ½·curvature·γ² over [0, 1].
double exact_step(double slope, double curvature) {
  if (curvature <= 0) return slope < 0 ? 1 : 0;
  return std::clamp(-slope / curvature, 0.0, 1.0);
}

class Stela final : public Steps {
 public:
  Stela(const Problem& problem, const Dictionary& dictionary, bool momentum)
      : problem_(problem),
        a_(dictionary.forward<double>()),
        best_response_(problem, 1),
        momentum_(momentum) {}

  void reset(size_t count) override {
    for (Matrix<double>* tile : {&direction_, &velocity_}) tile->reset(a_.cols(), count);
    for (Matrix<double>* tile : {&image_, &velocity_image_}) tile->reset(a_.rows(), count);
  }

  void advance(std::span<Signal* const> signals) override {
    const size_t count = signals.size();
    for (size_t i = 0; i < count; ++i) {
      Signal& signal = *signals[i];
      if (signal.steps_taken == 0) stop(signal);
      if (signal.steps_taken % kFlushInterval == kFlushInterval - 1) flush(signal);
      const std::span direction = direction_.column(i);
      best_response_(signal.x, signal.correlation, signal.lambda, direction);  // (4)
      V::combine(1, direction, -1, signal.x, direction);
    }
    a_.multiply(direction_.view().columns(0, count), image_.view().columns(0, count));
    for (size_t i = 0; i < count; ++i) step(*signals[i], direction_.column(i), image_.column(i));
  }

  /// Clears the entries that are on their way to zero, and the drift of the carried residual.
  void settle(Signal& signal) override {
    const std::span best = direction_.column(0);
    best_response_(signal.x, signal.correlation, signal.lambda, best);
    for (size_t j = 0; j < best.size(); ++j) {
      if (best[j] == 0) signal.x[j] = 0;
    }
    refresh(problem_, signal);
    stop(signal);
  }

 private:
  /// `image` is A·direction.
  void step(Signal& signal, std::span<double> direction, std::span<double> image) {
    const double gamma1 = exact_step(slope(signal, direction), V::dot(image, image));  // (7)
    move(signal, gamma1, direction, image);                                            // (9)
    if (!momentum_) return;

    // From here the velocity, x⁽ˡ⁾ − x⁽ˡ⁻¹⁾, holds x_stela − x⁽ˡ⁻¹⁾.
    const std::span velocity = velocity_.column(signal.slot);
    const std::span velocity_image = velocity_image_.column(signal.slot);
    V::combine(1, velocity, gamma1, direction, velocity);
    V::combine(1, velocity_image, gamma1, image, velocity_image);
    const double gamma2 =
        std::min(exact_step(slope(signal, velocity) + gamma1 * V::dot(image, velocity_image),
                            V::dot(velocity_image, velocity_image)),  // (8)
                 feasible_step(signal, velocity));
    move(signal, gamma2, velocity, velocity_image);  // (11)
    V::combine(gamma2, velocity, gamma1, direction, velocity);
    V::combine(gamma2, velocity_image, gamma1, image, velocity_image);
  }

  /// The numerator of (7) and (8), with the correlation as it was before this iteration.
  double slope(const Signal& signal, std::span<const double> direction) const {
    return signal.lambda * penalty_change(signal.x, direction, problem_.weights, problem_.domain) -
           V::dot(signal.correlation, direction);
  }

  double feasible_step(const Signal& signal, std::span<const double> direction) const {
    double step = 1;
    if (problem_.domain != Domain::nonnegative) return step;
    for (size_t j = 0; j < direction.size(); ++j) {
      if (signal.x[j] + step * direction[j] < 0) step = -signal.x[j] / direction[j];
    }
    return step;
  }

  void move(Signal& signal, double step, std::span<const double> direction,
            std::span<const double> image) const {
    V::combine(1, signal.x, step, direction, signal.x);
    V::combine(1, signal.residual, -step, image, signal.residual);
    // A step to the edge of the domain may round past it.
    if (problem_.domain == Domain::nonnegative) {
      soft_threshold(signal.x, 0, problem_.weights, problem_.domain);
    }
  }

  void stop(const Signal& signal) {
    std::ranges::fill(velocity_.column(signal.slot), 0);
    std::ranges::fill(velocity_image_.column(signal.slot), 0);
  }

  void flush(Signal& signal) {
    const double negligible = kNegligible * V::max_norm(signal.x, 1);
    for (size_t j = 0; j < signal.x.size(); ++j) {
      if (std::abs(signal.x[j]) < negligible) signal.x[j] = velocity_(j, signal.slot) = 0;
    }
  }

  const Problem& problem_;
  const PackedMatrix<double>& a_;
  ProximalStep best_response_;
  bool momentum_;
  Matrix<double> direction_;
  Matrix<double> image_;
  Matrix<double> velocity_;
  Matrix<double> velocity_image_;
};

}  // namespace

std::unique_ptr<Steps> stela_steps(const Problem& problem, const Dictionary& dictionary) {
  return std::make_unique<Stela>(problem, dictionary, false);
}

std::unique_ptr<Steps> n_stela_steps(const Problem& problem, const Dictionary& dictionary) {
  return std::make_unique<Stela>(problem, dictionary, true);
}

}  // namespace stela::lasso
