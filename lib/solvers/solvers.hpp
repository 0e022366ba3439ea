#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "solvers/solver.hpp"

namespace stela {

/// The solvers that take an option, or all.
std::vector<std::string> solver_names(std::optional<Option> taking = std::nullopt);

/// The solver to run when none is named: `lasso` if the options state its problem, else `auto`.
std::string_view default_solver(const SolverOptions& options);

/// Throws a UsageError if the solver is unknown, or if an option is out of range, contradicts
/// another or would be ignored. It needs no data, so a tool can call it before reading any.
void check_solver_options(std::string_view name, const SolverOptions& options);

/// Checks the options and binds a solver to a dictionary. The options hold at most one λ.
std::unique_ptr<Method> make_solver(std::string_view name, const Operator& a,
                                    const SolverOptions& options);

}  // namespace stela
