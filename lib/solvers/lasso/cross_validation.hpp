#pragma once

#include <memory>
#include <vector>

#include "solvers/lasso/search.hpp"

namespace stela::lasso {

/// True if a typical column rests on a few rows, as in the identity, or differs from its neighbour
/// in a few, as in a staircase. Holding those out hides its coefficient, so cross-validation has
/// nothing to predict them from.
bool has_localised_columns(const Columns& a);

class Fold;

/// The problems that are left without each tenth of the measurements. Measurement i is held out of
/// fold i mod 10, which spreads each fold over rows that are in order, as those of a blur are.
class Folds {
 public:
  /// With `centres`, each fold fits an intercept of its own.
  Folds(const Problem& problem, bool centres);
  ~Folds();

  /// The mean squared error in predicting each tenth from the others.
  std::unique_ptr<Criterion> prediction_error() const;

 private:
  std::vector<std::unique_ptr<Fold>> folds_;
};

}  // namespace stela::lasso
