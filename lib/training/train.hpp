#pragma once

#include <vector>

#include "engine/gradient_check.hpp"
#include "io/model.hpp"
#include "training/data.hpp"
#include "training/options.hpp"

namespace stela {

struct TrainSummary {
  Model model;
  double validation_db = 0;   ///< the NMSE of `model` on held-out signals
  std::vector<Record> curve;  ///< a row for each validation
  bool resumed = false;
};

/// Trains a network, and returns the best model that was validated. Any checkpoint stays for the
/// caller to remove once the model is safe.
TrainSummary train(const TrainingData& data, const TrainOptions& options);

/// Checks the untrained network's gradient against finite differences, on a few of the examples.
GradientCheck check_training_gradient(const TrainingData& data, const TrainOptions& options);

}  // namespace stela
