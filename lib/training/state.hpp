#pragma once

#include <limits>
#include <vector>

#include "networks/parameters.hpp"

namespace stela {

/// Parameters and their loss on the validation set.
struct Candidate {
  Arrays parameters;
  double loss = std::numeric_limits<double>::infinity();
};

/// A row of the learning curve.
struct CurvePoint {
  double step;
  double stage;
  double depth;
  double rate;
  double tau;
  double training_loss;
  double validation_loss;
  double best_loss;
};

/// All that a run carries from one step to the next, and so all that a checkpoint holds. Random
/// numbers are functions of these counters.
struct TrainingState {
  Arrays current;
  Candidate best;  ///< of all that were validated at full depth
  size_t stage = 0;
  size_t steps = 0;
  size_t examples = 0;  ///< drawn so far
  std::vector<CurvePoint> curve;

  /// What starts anew with each stage.
  struct Stage {
    Candidate best;    ///< at the stage's depth
    Arrays memory;     ///< the optimiser's
    Array priorities;  ///< of HardExamples
    size_t step = 0;
    size_t memory_steps = 0;
    size_t improved_at = 0;
    size_t lowered_at = 0;
    double rate_factor = 1;
    double usual_slope = 0;  ///< a running mean of the gradient's norm
  } now;
};

}  // namespace stela
