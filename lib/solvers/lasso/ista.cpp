// ISTA (Daubechies, Defrise and De Mol, 2004) and FISTA (Beck and Teboulle, 2009). They run as if
// on unit columns, where the step 1/‖A‖₂² is safe and suits every column alike.

#include <cmath>
#include <utility>

#include "linalg/vectors.hpp"
#include "solvers/lasso/steps.hpp"

namespace stela::lasso {
namespace {

using V = Vectors<double>;

Vector<> safe_steps(const Problem& problem) {
  const double norm = problem.op->normalized().spectral_norm();
  Vector<> steps(problem.a.cols());
  for (size_t j = 0; j < steps.size(); ++j) {
    const double bound = std::pow(norm * problem.op->scales()[j / problem.group()], 2) +
                         (problem.has_ridge() ? problem.penalty.ridge()[j] : 0);
    steps[j] = bound > 0 ? 1 / bound : problem.steps[j];
  }
  return steps;
}

class Ista final : public Steps {
 public:
  Ista(const Problem& problem, bool accelerated)
      : problem_(problem), steps_(safe_steps(problem)), accelerated_(accelerated) {}

  void reset(size_t count) override {
    const size_t columns = count * problem_.width();
    next_.reset(steps_.size(), columns);
    fitted_.reset(problem_.a.rows(), columns);
    if (!accelerated_) return;
    for (Matrix<double>* tile : {&last_x_, &last_correlation_}) tile->reset(steps_.size(), columns);
    ahead_.reset(steps_.size(), problem_.width());
    t_.assign(count, 0);
  }

  void advance(std::span<Signal* const> signals) override {
    const size_t width = problem_.width();
    for (size_t i = 0; i < signals.size(); ++i) {
      const Signal& signal = *signals[i];
      const View<double> next = next_.view().columns(i * width, width);
      if (accelerated_) {
        descend_with_momentum(signal, next);
      } else {
        proximal_step(problem_.penalty, steps_, signal.x, signal.correlation, signal.strength(),
                      next);
      }
    }
    problem_.op->apply<double>(next_.view().columns(0, signals.size() * width),
                               fitted_.view().columns(0, signals.size() * width));
    for (size_t i = 0; i < signals.size(); ++i) {
      copy(next_.view().columns(i * width, width), signals[i]->x.view());
      V::combine(1, flat(signals[i]->b), -1, flat(fitted_.view().columns(i * width, width)),
                 flat(signals[i]->residual));
    }
  }

 private:
  /// The correlation at the extrapolated point follows by linearity, which saves two products.
  void descend_with_momentum(const Signal& signal, View<double> out) {
    const View<double> last_x = signal.part_of(last_x_.view());
    const View<double> last_correlation = signal.part_of(last_correlation_.view());
    const std::span ahead = flat(ahead_);
    double& t = t_[signal.slot];
    if (signal.steps_taken == 0) t = 0;
    const double last_t = std::exchange(t, (1 + std::sqrt(1 + 4 * t * t)) / 2);
    const double momentum = std::max(0.0, (last_t - 1) / t);

    V::interpolate(flat(signal.x), flat(last_x), -momentum, ahead);
    V::interpolate(flat(signal.correlation), flat(last_correlation), -momentum, flat(out));
    proximal_step(problem_.penalty, steps_, ahead_, out, signal.strength(), out);
    copy(signal.x.view(), last_x);
    copy(signal.correlation.view(), last_correlation);

    // On the way to a tolerance, momentum that points uphill is dropped (O'Donoghue and Candès,
    // 2015). A set number of iterations is for comparisons, and gets the method as published.
    if (signal.fixed_count) return;
    V::combine(1, ahead, -1, flat(out), ahead);
    for (size_t col = 0; col < out.cols; ++col) {
      V::multiply(ahead_.column(col), problem_.norms, ahead_.column(col));
      V::multiply(ahead_.column(col), problem_.norms, ahead_.column(col));
    }
    if (V::difference_dot(flat(signal.x), flat(out), ahead) > 0) t = 1;
  }

  const Problem& problem_;
  Vector<> steps_;
  bool accelerated_;
  Matrix<double> ahead_;
  Matrix<double> next_;
  Matrix<double> fitted_;
  Matrix<double> last_x_;
  Matrix<double> last_correlation_;
  std::vector<double> t_;
};

}  // namespace

std::unique_ptr<Steps> ista_steps(const Problem& problem) {
  return std::make_unique<Ista>(problem, false);
}

std::unique_ptr<Steps> fista_steps(const Problem& problem) {
  return std::make_unique<Ista>(problem, true);
}

}  // namespace stela::lasso
