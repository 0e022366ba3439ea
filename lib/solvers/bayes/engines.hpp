#pragma once

#include <memory>

#include "solvers/solver.hpp"

// The parts of `auto`. Each outcome names the one that made it.
namespace stela::bayes {

/// A signal is `converged` once its estimate has stopped moving, `completed` if it only trembles
/// when the iterations run out, and `unconverged` if it is not to be trusted.
std::unique_ptr<Method> make_vamp(const Operator& a, const SolverOptions& options);

/// An iteration is a walk. A signal is `converged` once enough of them agree, `completed` if they
/// run out first, and `unconverged` if its support is too large to sample.
std::unique_ptr<Method> make_mcmc(const Operator& a, const SolverOptions& options);
/// False if it could take a support that is too large for noise, and not notice.
bool has_room_to_sample(const Operator& a);

/// Least squares, for the signals that need no prior. It leaves the others `unconverged`.
std::unique_ptr<Method> make_least_squares(const Operator& a, const SolverOptions& options);
/// False if, by the shape of A alone, it would leave them all.
bool may_need_no_prior(const Operator& a);

/// No statistic of A is known to tell where VAMP works, so this tries it on synthetic signals.
bool passes_probe(const Operator& a);

}  // namespace stela::bayes
