// ISTA (Daubechies, Defrise and De Mol, 2004) and FISTA (Beck and Teboulle, 2009). They run as if
// on unit columns, where the step 1/‖A‖₂² is safe and suits every column alike.

#include <cmath>
#include <utility>

#include "linalg/vectors.hpp"
#include "solvers/lasso/steps.hpp"

namespace stela::lasso {
namespace {

using V = Vectors<double>;

double safe_step(const Dictionary& dictionary) {
  const double norm = dictionary.normalized().spectral_norm();
  return norm > 0 ? 1 / (norm * norm) : 0;
}

class Ista final : public Steps {
 public:
  Ista(const Problem& problem, const Dictionary& dictionary, bool accelerated)
      : a_(dictionary.forward<double>()),
        norms_(problem.a.norms()),
        descend_(problem, safe_step(dictionary)),
        accelerated_(accelerated),
        ahead_(a_.cols()) {}

  void reset(size_t count) override {
    for (Matrix<double>* tile : {&next_, &last_x_, &last_correlation_}) {
      tile->reset(a_.cols(), count);
    }
    fitted_.reset(a_.rows(), count);
    t_.resize(count);
  }

  void advance(std::span<Signal* const> signals) override {
    const size_t count = signals.size();
    for (size_t i = 0; i < count; ++i) {
      const Signal& signal = *signals[i];
      if (accelerated_) {
        descend_with_momentum(signal, next_.column(i));
      } else {
        descend_(signal.x, signal.correlation, signal.lambda, next_.column(i));
      }
    }
    a_.multiply(next_.view().columns(0, count), fitted_.view().columns(0, count));
    for (size_t i = 0; i < count; ++i) {
      std::ranges::copy(next_.column(i), signals[i]->x.begin());
      V::combine(1, signals[i]->b, -1, fitted_.column(i), signals[i]->residual);
    }
  }

 private:
  /// The correlation at the extrapolated point follows by linearity, which saves two products.
  void descend_with_momentum(const Signal& signal, std::span<double> out) {
    const std::span last_x = last_x_.column(signal.slot);
    const std::span last_correlation = last_correlation_.column(signal.slot);
    double& t = t_[signal.slot];
    if (signal.steps_taken == 0) t = 0;
    const double last_t = std::exchange(t, (1 + std::sqrt(1 + 4 * t * t)) / 2);
    const double momentum = std::max(0.0, (last_t - 1) / t);

    V::interpolate(signal.x, last_x, -momentum, ahead_);
    V::interpolate(signal.correlation, last_correlation, -momentum, out);
    descend_(ahead_, out, signal.lambda, out);
    std::ranges::copy(signal.x, last_x.begin());
    std::ranges::copy(signal.correlation, last_correlation.begin());

    // On the way to a tolerance, momentum that points uphill is dropped (O'Donoghue and Candès,
    // 2015). A set number of iterations is for comparisons, and gets the method as published.
    if (signal.fixed_count) return;
    V::combine(1, ahead_, -1, out, ahead_);
    V::multiply(ahead_, norms_, ahead_);
    V::multiply(ahead_, norms_, ahead_);
    if (V::parabola(signal.x, ahead_, out, ahead_).slope > 0) t = 1;
  }

  const PackedMatrix<double>& a_;
  const Vector<>& norms_;
  ProximalStep descend_;
  bool accelerated_;
  Vector<> ahead_;
  Matrix<double> next_;
  Matrix<double> fitted_;
  Matrix<double> last_x_;
  Matrix<double> last_correlation_;
  std::vector<double> t_;
};

}  // namespace

std::unique_ptr<Steps> ista_steps(const Problem& problem, const Dictionary& dictionary) {
  return std::make_unique<Ista>(problem, dictionary, false);
}

std::unique_ptr<Steps> fista_steps(const Problem& problem, const Dictionary& dictionary) {
  return std::make_unique<Ista>(problem, dictionary, true);
}

}  // namespace stela::lasso
