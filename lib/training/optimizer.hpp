#pragma once

#include "networks/bound_network.hpp"

namespace stela {

/// Adam's learning rates for one step. What has a rate of 0 stays as it is.
struct Rates {
  double numbers = 0;
  /// Multiplies that rate for Role::constant.
  double constants = 1;
  /// Whether numbers move by factors rather than by amounts, and the entries of a pair of matrices
  /// in proportion to the error that is left.
  bool relative = false;
  /// For the coefficients of a few fixed matrices, added to the learned ones.
  double directions = 0;
  /// For each entry of a learned matrix.
  double entries = 0;
  /// Multiplies the rates of every layer but the last that runs.
  double earlier_layers = 1;
};

/// Moves a network's parameters down a gradient.
class Optimizer {
 public:
  /// Thresholds that move by amounts do so in units of `amplitude`.
  Optimizer(const BoundNetwork& bound, double amplitude) : bound_(bound), amplitude_(amplitude) {}

  struct Step {
    Rates rates;
    size_t count;           ///< since `moments` was empty, this step included
    double gradient_scale;  ///< 1 / loss descends its logarithm
    double error;           ///< the relative error of the estimates, √NMSE
  };

  /// Updates the layers that the bound network runs. `moments` is Adam's memory, empty at first.
  void apply(const Step& step, const Arrays& gradient, const Arrays& parameters,
             Arrays& moments) const;

 private:
  /// A way to move a layer's matrices; either may be absent.
  struct Direction {
    Array input;
    Array state;
  };

  const std::vector<Direction>& directions() const;
  void move_numbers(const Step& step, const Parameter& parameter, const Arrays& gradient,
                    const Arrays& parameters, Arrays& moments) const;
  void move_matrices(const Step& step, size_t layer, const Arrays& gradient,
                     const Arrays& parameters, const Arrays& moments) const;

  const BoundNetwork& bound_;
  double amplitude_;
  Lazy<std::vector<Direction>> directions_;
};

}  // namespace stela
