#pragma once

#include "solvers/solvers.hpp"

namespace stela {

/// VAMP where it can be trusted, else the cross-validated LASSO. Each outcome names its method.
std::unique_ptr<Method> make_auto(const Dictionary& dictionary, const SolverOptions& options);

}  // namespace stela
