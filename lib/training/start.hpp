#pragma once

#include "networks/parameters.hpp"
#include "training/data.hpp"
#include "training/options.hpp"

namespace stela {

enum class Start {
  published,  ///< ISTA: W = Aᵀ/L and θ = 0.4/L, as in Chen, Liu, Wang and Yin (2018)
  analytic,   ///< ALISTA's weights
};

/// An untrained model. Its constants are of the right order only for a Gaussian dictionary.
Model starting_model(const TrainOptions& options, const TrainingData& data, Start start);

}  // namespace stela
