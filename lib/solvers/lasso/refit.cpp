#include "solvers/lasso/refit.hpp"

#include <cmath>
#include <utility>

#include "linalg/vectors.hpp"
#include "solvers/lasso/newton.hpp"

namespace stela::lasso {
namespace {

using V = Vectors<double>;

/// Conjugate gradients (Polak and Ribière) on one column of a signal, which need only products. An
/// entry that meets a bound stays there for as long as it is pressed against it.
class ConjugateGradients {
 public:
  ConjugateGradients(const Problem& problem, Signal& signal, std::span<const size_t> rows)
      : problem_(problem), signal_(signal), rows_(rows) {}

  void solve() {
    constexpr size_t kMostSteps = 5000;  // enough for a condition number of 300
    direction_.reset(signal_.x.rows(), signal_.x.cols());
    image_.reset(signal_.b.rows(), signal_.x.cols());
    descent_.assign(rows_.size() * signal_.x.cols(), 0);
    for (size_t step = 0; step < kMostSteps && find_direction(); ++step) move();
    refresh(problem_, signal_);
  }

 private:
  /// Calls visit(row, column, index, bounds) for each entry that is refitted.
  template <class Visit>
  void for_each_entry(const Visit& visit) const {
    for (size_t col = 0, index = 0; col < signal_.x.cols(); ++col) {
      for (const size_t j : rows_) visit(j, col, index++, problem_.penalty.bounds(j, signal_.unit));
    }
  }

  static bool is_blocked(double x, double way, Interval bounds) {
    return way > 0 ? x >= bounds.upper : x <= bounds.lower;
  }

  /// False if only rounding error is left.
  bool find_direction() {
    double worst = 0;
    double square = 0;
    double overlap = 0;
    for_each_entry([&](size_t j, size_t col, size_t index, Interval bounds) {
      const double whole = signal_.correlation(j, col);
      const double c = is_blocked(signal_.x(j, col), whole, bounds) ? 0 : whole;
      worst = std::max(worst, c * c * problem_.steps[j]);
      square += c * c * problem_.steps[j];
      overlap += c * std::exchange(descent_[index], c) * problem_.steps[j];
    });
    const double momentum = std::max(0.0, (square - overlap) / std::exchange(square_, square));
    for_each_entry([&](size_t j, size_t col, size_t index, Interval bounds) {
      const double way = descent_[index] * problem_.steps[j] + momentum * direction_(j, col);
      direction_(j, col) = is_blocked(signal_.x(j, col), way, bounds) ? 0 : way;
    });
    return std::sqrt(worst) > rounding_error(problem_, signal_);
  }

  void move() {
    problem_.op->apply<double>(direction_, image_);
    const double curvature =
        V::dot(flat(image_), flat(image_)) + 2 * problem_.penalty.value(direction_, 0);
    const double slope = V::dot(flat(signal_.correlation), flat(direction_));
    if (!(slope > 0 && curvature > 0)) return std::ranges::fill(flat(direction_), 0), void();
    bool clipped = false;
    for_each_entry([&](size_t j, size_t col, size_t, Interval bounds) {
      const double free = slope / curvature * direction_(j, col);
      clipped |= signal_.x(j, col) + free < bounds.lower || signal_.x(j, col) + free > bounds.upper;
    });
    if (clipped) return move_along_bounds(slope / curvature);
    V::combine(1, flat(signal_.x), slope / curvature, flat(direction_), flat(signal_.x));
    V::combine(1, flat(signal_.residual), -slope / curvature, flat(image_), flat(signal_.residual));
    Signal* const alone = &signal_;
    update_correlations(problem_, {&alone, 1});
  }

  /// Takes the clipped step, shortened until it goes downhill.
  void move_along_bounds(double length) {
    const Matrix<double> from(signal_.x.view());
    const double before = misfit(signal_) / 2 + problem_.penalty.value(from, 0);
    for (int halvings = 0; halvings < 30; ++halvings, length /= 2) {
      for_each_entry([&](size_t j, size_t col, size_t, Interval bounds) {
        signal_.x(j, col) =
            std::clamp(from(j, col) + length * direction_(j, col), bounds.lower, bounds.upper);
      });
      refresh(problem_, signal_);
      if (misfit(signal_) / 2 + problem_.penalty.value(signal_.x, 0) <= before * (1 + 1e-14))
        return;
    }
  }

  const Problem& problem_;
  Signal& signal_;
  std::span<const size_t> rows_;
  Matrix<double> direction_;
  Matrix<double> image_;
  std::vector<double> descent_;
  double square_ = INFINITY;  // of the last descent
};

}  // namespace

void refit(const Problem& problem, Signal& signal, std::span<const size_t> coefficients) {
  if (problem.outgrows_gram(coefficients.size() * problem.group())) {
    std::vector<size_t> rows;
    for (const size_t first : coefficients) {
      for (size_t part = 0; part < problem.group(); ++part) rows.push_back(first + part);
    }
    return ConjugateGradients(problem, signal, rows).solve();
  }
  Subproblem sub(problem);
  sub.extend(coefficients);
  // The second pass, from a fresh residual, undoes the rounding of the normal equations.
  Newton newton;
  for (int pass = 0; pass < 2; ++pass) {
    sub.load(signal, 0, 0);
    newton.solve(sub);
    sub.store(signal);
    refresh(problem, signal);
  }
}

}  // namespace stela::lasso
