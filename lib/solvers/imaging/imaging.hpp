#pragma once

#include "model/kinds.hpp"
#include "solvers/solver.hpp"

namespace stela {

/// Whether `auto` should run make_imaging() rather than solve for the coefficients of the basis.
bool suits_imaging(const Operator& a, const Basis& basis, const SolverOptions& options);

/// Recovers signals that are nearly sparse in a wavelet on any grid, as images are. A acts on the
/// signal, and the signal is the estimate. λ is what best predicts some measurements from the rest.
std::unique_ptr<Method> make_imaging(const Operator& a, const Basis& basis);

}  // namespace stela
