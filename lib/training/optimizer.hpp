#pragma once

#include "networks/parameters.hpp"

namespace stela {

/// Adam's learning rates for one step. What has a rate of 0 stays as it is.
struct Rates {
  double numbers = 0;
  /// If set, each parameter's own factor on that rate.
  double Parameter::* own = nullptr;
  /// Whether positive numbers move by factors rather than by amounts, and what is cautious in
  /// proportion to the error that is left.
  bool relative = false;
  /// For the coefficients of the network's directions.
  double directions = 0;
  /// For each entry of a learned matrix.
  double entries = 0;
  /// Multiplies the rates of every layer but the last that runs.
  double earlier_layers = 1;
};

/// Moves the parameters of a network's first `depth` layers down a gradient.
struct Optimizer {
  const Network& network;
  size_t depth;
  /// What is in the data's units, and moves by amounts, does so in this unit.
  double amplitude;
  /// In float32.
  std::span<const Direction> directions;

  struct Step {
    Rates rates;
    size_t count;           ///< since `moments` was empty, this step included
    double gradient_scale;  ///< 1 / loss descends its logarithm
    double error;           ///< the relative error of the estimates, √NMSE
  };

  /// `moments` is Adam's memory, empty at first.
  void apply(const Step& step, const Arrays& gradient, const Arrays& parameters,
             Arrays& moments) const;

  /// The norm of the gradient of the numbers, in the units in which the fast recipe moves them.
  double relative_slope(const Arrays& gradient, const Arrays& parameters) const;

 private:
  void move_numbers(const Step& step, const Parameter& parameter, const Arrays& gradient,
                    const Arrays& parameters, Arrays& moments) const;
  void move_matrices(const Step& step, size_t layer, const Arrays& gradient,
                     const Arrays& parameters, const Arrays& moments) const;
};

/// The parameters that a model has and learns, matrices aside.
std::vector<const Parameter*> learned_numbers(const Arrays& arrays, const Network& network);

}  // namespace stela
