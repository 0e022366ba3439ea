#pragma once

#include "solvers/lasso/steps.hpp"

// The `lasso` method where a working set has too many members for their Gram matrix.
namespace stela::lasso {

/// FISTA on a working set, through the products of A.
std::unique_ptr<Steps> product_steps(const Problem& problem);

/// Whether each column overlaps only a few neighbours, as under a short kernel.
bool is_banded(const Problem& problem);
/// For such a problem: it solves windows of neighbouring coefficients exactly.
std::unique_ptr<Steps> window_steps(const Problem& problem);

}  // namespace stela::lasso
