#pragma once

#include <memory>

#include "model/operator.hpp"
#include "solvers/method.hpp"
#include "solvers/options.hpp"

namespace stela {

/// Wraps a method that gives probabilities: it keeps the coefficients whose probability is at least
/// options.prune, and fits those by least squares.
std::unique_ptr<Method> with_pruning(std::unique_ptr<Method> method, const Operator& a,
                                     const SolverOptions& options);

}  // namespace stela
