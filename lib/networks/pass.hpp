#pragma once

#include <functional>

#include "engine/operators.hpp"
#include "networks/bound_network.hpp"
#include "networks/weights.hpp"

namespace stela {

/// Signals in a tile: enough to share each trip of a matrix from memory, few enough that their
/// vectors stay in the L2 cache.
inline constexpr size_t kTileWidth = 48;

/// x ↦ B(Ax − b), for the signals of one tile.
class Backprojection {
 public:
  Backprojection(const Problem& problem, WeightsOf weights, const Tensor& b);

  Tensor operator()(const Tensor& x) const;
  /// The largest modulus off the diagonal of B·A, which must be Hermitian.
  double coherence() const;

 private:
  const Problem& problem_;
  const Problem::Projection& projection_;
  Tensor b_;
  Tensor projected_b_;
};

/// Where one tile's share of the gradient goes; both have an element for each slot.
struct GradientSink {
  std::span<double> numbers;
  std::span<MatrixGradient> matrices;
  size_t first_signal = 0;
  Smoothing smoothing = {};
};

/// One tile of signals on its way through a network. A thread has one at a time.
///
/// Inside, columns have unit norm and each signal is scaled by a power of two to a size near 1,
/// which keeps float32 in range and rounds nothing.
class Pass {
 public:
  /// With a `sink`, the pass is recorded.
  Pass(const BoundNetwork& bound, const Array& b, const GradientSink* sink = nullptr);

  // What a network's definition uses.

  size_t layers() const { return bound_.depth(); }
  const Tensor& b() const { return b_; }
  /// The estimate x = 0.
  Tensor zero() const;
  /// Ax − b.
  Tensor residual(const Tensor& x) const;
  Backprojection backprojection(WeightsOf weights) const { return {bound_.problem(), weights, b_}; }
  Scalars number(std::string_view name, size_t layer = 0) const;
  Weights matrix(std::string_view name, size_t layer = 0) const;
  /// Hands over the estimate at the end of each layer.
  void output(const Tensor& x);

  // What its caller uses.

  /// Runs the network, calling `after_layer` with the layer's number from 1.
  void run(const std::function<void(size_t)>& after_layer = {});
  /// The latest estimate of one signal, in the user's units.
  template <class Out>
  void estimate(size_t signal, std::span<Out> x) const;
  /// ‖b − Ax‖ / ‖b‖ of the latest estimate, for each signal; 0 where b is zero.
  Scalars relative_residuals() const;
  /// Fills the sink, given the loss's derivative with respect to the estimates in the user's units.
  void backward(View<const double> derivative);

 private:
  const BoundNetwork& bound_;
  const GradientSink* sink_;
  Tape& tape_;
  Scalars scale_;
  Tensor b_;
  Tensor x_;
  size_t finished_layers_ = 0;
  const std::function<void(size_t)>* after_layer_ = nullptr;
};

}  // namespace stela
