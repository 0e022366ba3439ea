#pragma once

#include "engine/gradient_check.hpp"
#include "metrics/nmse.hpp"
#include "networks/pass.hpp"
#include "training/data.hpp"

namespace stela {

/// The loss of a network on samples, Eq. (20), as a function of its parameters.
class Objective {
 public:
  Objective(const Model& model, const Operator& a, Precision precision, size_t joint = 1)
      : bound_(model, a, precision, joint) {}

  const BoundNetwork& bound() const { return bound_; }
  /// The point at which the calls below evaluate, and how many layers they run.
  void set(const Arrays& parameters, size_t depth);

  /// ‖x̂ − x‖² of each signal, with hard selection.
  std::vector<double> errors(const Sample& sample) const;
  /// The loss with hard selection; infinite if the network overflows.
  double loss(const Sample& sample) const;
  std::vector<Fit> fits(const Sample& sample) const;
  /// ‖x̂ − x̂₁₆‖² and ‖x̂ − x‖², summed over the signals that `solve` would give 16-bit matrices.
  /// Nothing unless those are most, as the others would be solved twice.
  std::optional<SquaredError> narrow_error(const Sample& sample) const;

  /// Returns the loss under `smoothing`, and leaves its gradient in gradient().
  double differentiate(const Sample& sample, const Smoothing& smoothing);
  /// An array for each learned one that the layers in use read.
  const Arrays& gradient() const { return gradient_; }

 private:
  /// Calls action(pass, first, count) for each tile of the sample, once it has run.
  template <class Action>
  void each_tile(const Sample& sample, bool narrow, Action action) const;
  void collect_gradient(std::span<const std::vector<double>> tile_numbers);

  BoundNetwork bound_;
  Arrays parameters_;
  Arrays gradient_;
  std::vector<MatrixGradient> matrix_gradients_;
};

/// Checks the gradient of the smoothed network against finite differences, in float64.
GradientCheck check_network_gradient(const Model& model, const Operator& a, const Sample& sample);

}  // namespace stela
