#pragma once

#include "engine/gradient_check.hpp"
#include "networks/pass.hpp"
#include "training/data.hpp"

namespace stela {

/// The loss of a network on samples, Eq. (20), as a function of its parameters.
class Objective {
 public:
  Objective(const Model& model, const Dictionary& dictionary, Precision precision)
      : bound_(model, dictionary, precision, BoundNetwork::Use::training) {}

  const BoundNetwork& bound() const { return bound_; }
  /// The point at which the calls below evaluate, and how many layers they run.
  void set(const Arrays& parameters, size_t depth);

  /// ‖x̂ − x‖² of each signal, with hard selection.
  std::vector<double> errors(const Sample& sample) const;
  /// The loss with hard selection; infinite if the network overflows.
  double loss(const Sample& sample) const;
  /// ‖b − Ax̂‖ / ‖b‖ of each signal.
  std::vector<double> residuals(const Sample& sample) const;

  /// Returns the loss under `smoothing`, and leaves its gradient in gradient().
  double differentiate(const Sample& sample, const Smoothing& smoothing);
  /// An array for each one that the layers in use read.
  const Arrays& gradient() const { return gradient_; }

 private:
  void collect_gradient(std::span<const std::vector<double>> tile_numbers);

  BoundNetwork bound_;
  Arrays parameters_;
  Arrays gradient_;
  std::vector<MatrixGradient> matrix_gradients_;
};

/// Checks the gradient of the smoothed network against finite differences, in float64.
GradientCheck check_network_gradient(const Model& model, const Dictionary& dictionary,
                                     const Sample& sample);

}  // namespace stela
