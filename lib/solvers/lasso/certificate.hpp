#pragma once

#include "solvers/lasso/problem.hpp"

namespace stela::lasso {

/// The duality gap bounds how far the objective is above its minimum.
struct Certificate {
  double objective = 0;
  double gap = 0;
  /// False while the residual correlates with an unpenalised column. The dual point is then not
  /// feasible, and `gap` is a mere estimate.
  bool valid = true;
};

/// Takes the residual, scaled until it is feasible, as the dual point. It costs O(M + N).
Certificate quick_certificate(const Problem& problem, const Signal& signal);

/// Always valid: it first projects the unpenalised columns out of the residual.
Certificate full_certificate(const Problem& problem, const Signal& signal);

/// The least λ at which every penalised coefficient stays at rest, for a signal that is there.
double lambda_max(const Problem& problem, const Signal& signal);

}  // namespace stela::lasso
