// STELA and N-STELA. Equation numbers are those of Hemsing, Schynol and Pesavento, "Learned
// Successive Convex Approximation for Sparse Signal Recovery".

#include <algorithm>
#include <cmath>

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

/// A direction v, and A·v.
struct Direction {
  View<double> v;
  View<double> image;

  /// Becomes a·this + b·other.
  void combine(double a, double b, const Direction& other) const {
    V::combine(a, flat(v), b, flat(other.v), flat(v));
    V::combine(a, flat(image), b, flat(other.image), flat(image));
  }
};

class Stela final : public Steps {
 public:
  Stela(const Problem& problem, bool momentum)
      : problem_(problem), penalty_(problem.penalty), momentum_(momentum) {}

  void reset(size_t count) override {
    const size_t columns = count * problem_.width();
    for (Matrix<double>* tile : {&direction_, &velocity_}) tile->reset(problem_.a.cols(), columns);
    for (Matrix<double>* tile : {&image_, &velocity_image_})
      tile->reset(problem_.a.rows(), columns);
  }

  void advance(std::span<Signal* const> signals) override {
    for (size_t i = 0; i < signals.size(); ++i) {
      Signal& signal = *signals[i];
      if (signal.steps_taken == 0) stop(signal);
      if (signal.steps_taken % kFlushInterval == kFlushInterval - 1) flush(signal);
      const View<double> v = directions(i).v;
      best_response(signal, v);
      V::combine(1, flat(v), -1, flat(signal.x), flat(v));
    }
    const Direction all = directions(0, signals.size());
    problem_.op->apply<double>(all.v, all.image);
    for (size_t i = 0; i < signals.size(); ++i) step(*signals[i], directions(i));
  }

  /// Takes the entries that are on their way to zero or to a bound there, and clears the drift of
  /// the carried residual.
  void settle(Signal& signal) override {
    const View<double> best = directions(0).v;
    best_response(signal, best);
    Vector<> steps(best.rows);  // only the other entries may make up a sum
    for (size_t col = 0; col < best.cols; ++col) {
      for (size_t j = 0; j < best.rows; ++j) {
        const auto [lower, upper] = penalty_.bounds(j, signal.unit);
        const bool arrives = best(j, col) == 0 || best(j, col) == lower || best(j, col) == upper;
        if (arrives) signal.x(j, col) = best(j, col);
        steps[j] = arrives ? 0 : problem_.steps[j];
      }
    }
    if (penalty_.sums_to_one()) penalty_.shrink(signal.x, steps, signal.strength());
    refresh(problem_, signal);
    stop(signal);
  }

 private:
  Direction directions(size_t first, size_t count = 1) {
    const size_t width = problem_.width();
    return {direction_.view().columns(first * width, count * width),
            image_.view().columns(first * width, count * width)};
  }

  Direction velocity(const Signal& signal) {
    return {signal.part_of(velocity_.view()), signal.part_of(velocity_image_.view())};
  }

  void best_response(const Signal& signal, View<double> out) const {
    proximal_step(penalty_, problem_.steps, signal.x, signal.correlation, signal.strength(),
                  out);  // (4)
  }

  void step(Signal& signal, const Direction& direction) {
    const double gamma1 =
        exact_step(slope(signal, direction), curvature(direction, direction));  // (7)
    move(signal, gamma1, direction);                                            // (9)
    if (!momentum_) return;

    // From here the velocity, x⁽ˡ⁾ − x⁽ˡ⁻¹⁾, holds x_stela − x⁽ˡ⁻¹⁾.
    const Direction way = velocity(signal);
    way.combine(1, gamma1, direction);
    const double gamma2 =
        std::min(exact_step(slope(signal, way) + gamma1 * curvature(direction, way),
                            curvature(way, way)),  // (8)
                 feasible_step(signal, way.v));
    move(signal, gamma2, way);  // (11)
    way.combine(gamma2, gamma1, direction);
  }

  /// The numerator of (7) and (8), with the correlation as it was before this iteration.
  double slope(const Signal& signal, const Direction& direction) const {
    return signal.lambda * penalty_.norm_change(signal.x, direction.v) -
           V::dot(flat(signal.correlation), flat(direction.v));
  }

  double curvature(const Direction& one, const Direction& other) const {
    double sum = V::dot(flat(one.image), flat(other.image));
    for (size_t col = 0; col < one.v.cols; ++col) {
      for (size_t j = 0; j < penalty_.ridge().size(); ++j) {
        sum += penalty_.ridge()[j] * one.v(j, col) * other.v(j, col);
      }
    }
    return sum;
  }

  double feasible_step(const Signal& signal, View<const double> v) const {
    double step = 1;
    for (size_t col = 0; penalty_.is_bounded() && col < v.cols; ++col) {
      for (size_t j = 0; j < v.rows; ++j) {
        const auto [lower, upper] = penalty_.bounds(j, signal.unit);
        const double room = (v(j, col) > 0 ? upper : lower) - signal.x(j, col);
        if (std::abs(room) < step * std::abs(v(j, col))) step = std::abs(room / v(j, col));
      }
    }
    return step;
  }

  void move(Signal& signal, double step, const Direction& direction) const {
    V::combine(1, flat(signal.x), step, flat(direction.v), flat(signal.x));
    V::combine(1, flat(signal.residual), -step, flat(direction.image), flat(signal.residual));
    // A step to the edge of the set may round past it.
    if (penalty_.is_bounded()) penalty_.shrink(signal.x, problem_.steps, {0, signal.unit});
  }

  void stop(const Signal& signal) {
    std::ranges::fill(flat(velocity(signal).v), 0);
    std::ranges::fill(flat(velocity(signal).image), 0);
  }

  void flush(Signal& signal) {
    const std::span x = flat(signal.x);
    const std::span v = flat(velocity(signal).v);
    const double negligible = kNegligible * V::max_norm(x, 1);
    for (size_t j = 0; j < x.size(); ++j) {
      if (std::abs(x[j]) < negligible) x[j] = v[j] = 0;
    }
  }

  const Problem& problem_;
  const Penalty& penalty_;
  bool momentum_;
  Matrix<double> direction_;
  Matrix<double> image_;
  Matrix<double> velocity_;
  Matrix<double> velocity_image_;
};

}  // namespace

std::unique_ptr<Steps> stela_steps(const Problem& problem) {
  return std::make_unique<Stela>(problem, false);
}

std::unique_ptr<Steps> n_stela_steps(const Problem& problem) {
  return std::make_unique<Stela>(problem, true);
}

}  // namespace stela::lasso
