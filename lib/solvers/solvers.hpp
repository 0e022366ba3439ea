#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "solvers/solver.hpp"

namespace stela {

/// auto, lasso, vamp, omp, ista, fista, stela and n-stela.
std::vector<std::string> solver_names();

/// The solver to run when none is named: `lasso` if a λ is given, else `auto`.
std::string_view default_solver(const SolverOptions& options);

/// Throws a UsageError if the solver is unknown, or if an option is out of range, contradicts
/// another or would be ignored. It needs no data, so a tool can call it before reading any.
void check_solver_options(std::string_view name, const SolverOptions& options);

/// Checks the options and binds a solver to a dictionary. The options hold at most one λ.
std::unique_ptr<Method> make_solver(std::string_view name, const Operator& a,
                                    const SolverOptions& options);

/// One λ of a path.
struct PathStage {
  double value = 0;  ///< its entry of SolverOptions::lambda or lambda_ratio
  std::unique_ptr<Method> method;
};

/// A solver for each λ of the options, largest λ first. For a warm-started path, run them in order
/// and pass each one's x_hat as the next one's Batch::start.
std::vector<PathStage> make_path(std::string_view name, const Operator& a,
                                 const SolverOptions& options);

}  // namespace stela
