#pragma once

#include "base/random.hpp"
#include "linalg/fft.hpp"
#include "linalg/wavelets.hpp"
#include "model/operator.hpp"

namespace stela::imaging {

enum class Grid {
  fixed,     ///< for a signal that is sparse on it, so all of its coefficients cost alike
  shifting,  ///< at random in each step (Figueiredo and Nowak, 2003); the coarsest band is free
};

/// What the signals of a batch share.
struct Problem {
  Operator a;  ///< of unit norm
  Wavelets<float> wavelets;
  /// If present, the basis in place of those. Its octaves lie as their bands do, and do not shift.
  std::optional<Operator> cosines;
  std::vector<size_t> held;  ///< the reals of b that a search does not fit
};

/// FISTA on one signal, from zero. Each wavelet detail c costs λ·τ·log(1 + |c|/τ), which is the ℓ₁
/// norm for small ones and spares edges (Candès, Wakin and Boyd, 2008).
class Descent {
 public:
  /// The arguments must outlive it.
  Descent(const Problem& problem, Grid grid, View<const float> b);

  /// A λ that removes all but the largest details.
  double large_lambda() const;
  /// Takes some steps, and returns the squared error of their mean on the held measurements.
  double advance(double lambda, size_t steps);
  /// Goes on from `start` with all of b, and writes the mean of its last steps.
  void finish(double lambda, std::span<const float> start, std::span<double> x);

  std::span<const float> x() const { return x_.column(0); }
  size_t steps() const { return steps_; }

 private:
  void step(double lambda);
  void transform(Direction direction, const Wavelets<float>::Shift& shift = {});
  void shrink(double lambda);

  const Problem& problem_;
  Grid grid_;
  View<const float> b_;
  std::vector<Band> bands_;
  double detail_size_ = 0;  // the root mean square of the details of Aᴴb
  Random random_{0, Stream::search};
  size_t steps_ = 0;

  Matrix<float> x_;
  Matrix<float> ahead_;
  Matrix<float> next_;
  Matrix<float> residual_;
  std::vector<double> held_residuals_;  // summed over steps; empty once all of b is fitted
};

}  // namespace stela::imaging
