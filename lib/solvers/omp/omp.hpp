#pragma once

#include "solvers/solvers.hpp"

namespace stela {

/// Orthogonal matching pursuit, up to `options.nonzeros` atoms or a residual of `options.noise`.
std::unique_ptr<Method> make_omp(const Dictionary& dictionary, const SolverOptions& options);

}  // namespace stela
