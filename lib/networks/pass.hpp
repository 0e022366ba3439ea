#pragma once

#include <functional>

#include "engine/operators.hpp"
#include "networks/bound_network.hpp"
#include "networks/weights.hpp"

namespace stela {

/// x ↦ B(Ax − b), for the signals of one tile.
using Backprojection = std::function<Tensor(const Tensor& x)>;

/// Where one tile's share of the gradient goes.
struct GradientSink {
  std::span<double> numbers;           ///< as BoundNetwork::numbers()
  std::span<MatrixGradient> matrices;  ///< one for each slot
  size_t first_signal = 0;
  Smoothing smoothing = {};
};

/// How an estimate compares with its measurements; both are 0 where b is.
struct Fit {
  double residual = 0;  ///< ‖b − Ax‖ / ‖b‖
  double size = 0;      ///< ‖x‖ / ‖b‖, for unit columns

  /// Far worse than x = 0: it leaves more than twice b, or cancels itself by 40 dB to explain b.
  bool diverged() const { return !(residual <= 2 && size <= 100); }
};

/// One tile of signals on its way through a network. A thread has one at a time.
///
/// Inside, columns have unit norm and each signal is scaled by a power of two to a size near 1,
/// which keeps float32 in range and rounds nothing.
class Pass {
 public:
  /// With a `sink`, the pass is recorded. If `narrow`, its products take 16-bit matrices.
  Pass(const BoundNetwork& bound, const Array& b, const GradientSink* sink = nullptr,
       bool narrow = false);

  // What a network's definition uses.

  size_t layers() const { return bound_.depth(); }
  const Problem& problem() const { return bound_.problem(); }
  const Tensor& b() const { return b_; }
  /// The estimate x = 0.
  Tensor zero() const;
  /// Ax − b.
  Tensor residual(const Tensor& x) const;
  Backprojection backprojection(const Weighting& weighting);
  bool has(std::string_view name) const { return bound_.slot_index(name, 0).has_value(); }
  Scalars number(std::string_view name, size_t layer = 0) const;
  /// Each coefficient's own number, to this power; absent if the model has none.
  Tensor per_coefficient(std::string_view name, double power) const;
  Weights matrix(std::string_view name, size_t layer = 0) const;
  /// Hands over the estimate at the end of each layer.
  void output(const Tensor& x);

  // What its caller uses. A signal is joint() columns.

  /// Runs the network, calling `after_layer` with the layer's number from 1.
  void run(const std::function<void(size_t)>& after_layer = {});
  /// One column of the latest estimates, in the user's units.
  template <class Out>
  void estimate(size_t col, std::span<Out> x) const;
  /// Of each signal's latest estimate.
  std::vector<Fit> fits() const;
  /// Fills the sink, given the loss's derivative with respect to the estimates in the user's units.
  void backward(View<const double> derivative);

 private:
  const BoundNetwork& bound_;
  const GradientSink* sink_;
  Tape& tape_;
  Scalars scale_;
  Tensor b_;
  Tensor x_;
  /// The last x that went through a matrix-free operator and back, and what came of it.
  std::pair<Tensor, Tensor> last_gradient_;
  size_t finished_layers_ = 0;
  const std::function<void(size_t)>* after_layer_ = nullptr;
};

/// Runs the network on one zero signal, so that it derives and packs what it needs while all
/// threads are free.
void rehearse(const BoundNetwork& bound, bool narrow);

/// Whether 16-bit matrices could make it faster: it runs in float32, on matrices that do not fit
/// the L1 cache anyway.
bool may_narrow(const Problem& problem);

/// Whether the noise that a fit shows, entry by entry, is 40 dB above the rounding of 16-bit
/// products. The hard selection turns a small error into a larger one now and then.
bool hides_rounding(const Fit& fit, const Problem& problem);

}  // namespace stela
