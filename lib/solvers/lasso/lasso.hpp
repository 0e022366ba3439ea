#pragma once

#include <memory>
#include <string_view>

#include "solvers/lasso/steps.hpp"
#include "solvers/solvers.hpp"

namespace stela::lasso {

/// Makes the steps of a first-order solver. Null stands for the working-set solver.
using MakeSteps = std::unique_ptr<Steps> (*)(const Problem&, const Dictionary&);

/// A LASSO solver as a Method: it finds each signal's λ, drives the steps and reports. `name` has
/// static storage, and the options have been checked.
std::unique_ptr<Method> make_method(std::string_view name, MakeSteps make_steps,
                                    const Dictionary& dictionary, const SolverOptions& options);

}  // namespace stela::lasso
