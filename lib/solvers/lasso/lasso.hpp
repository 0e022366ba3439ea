#pragma once

#include "model/penalty.hpp"
#include "solvers/solver.hpp"

namespace stela {

PenaltyOptions penalty_options(const SolverOptions& options);

/// The `lasso` method. Unless the options set λ, it cross-validates one for each signal.
std::unique_ptr<Method> make_lasso(const Operator& a, const SolverOptions& options);

}  // namespace stela
