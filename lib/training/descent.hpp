#pragma once

#include "training/optimizer.hpp"
#include "training/session.hpp"

namespace stela {

/// A stretch of Adam on mini-batches. It ends on the best parameters that it validated.
struct Descent {
  std::string name;
  size_t depth;
  size_t steps;
  size_t batch;
  Rates rates;
  std::vector<Direction> directions = {};
  /// The smoothing at each step of backpropagation. Without it, estimate_gradient() is used.
  std::function<Smoothing(size_t)> smoothing;
  /// The rates fall along a cosine to this fraction.
  double final_rate = 1;
  /// Descends the logarithm of the loss, and cuts outlying gradients down to the usual size.
  bool robust = false;
  /// If not 0, batches are the HardExamples of a pool of this size.
  size_t pool = 0;
  /// Steps until a new pool, by when other signals have become the hard ones.
  size_t pool_steps = SIZE_MAX;
  size_t validate_every = 100;
  /// After so many steps without a better validation, the rates fall by √10.
  size_t plateau = SIZE_MAX;
  /// After so many, the descent stops.
  size_t patience = SIZE_MAX;
};

/// `options` may replace the batch size and τ, and scale the rates.
Stage descent_stage(Descent descent, const TrainOptions& options);

}  // namespace stela
