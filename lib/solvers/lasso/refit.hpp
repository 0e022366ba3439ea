#pragma once

#include "solvers/lasso/problem.hpp"

namespace stela::lasso {

/// Refits the listed coefficients of x at λ = 0, within their bounds, while the others stay as they
/// are. It updates the residual and the correlation.
void refit(const Problem& problem, Signal& signal, std::span<const size_t> coefficients);

}  // namespace stela::lasso
