#pragma once

#include <span>
#include <vector>

#include "model/operator.hpp"

// Least squares on some columns of A. Where those are dependent it takes the fit of least norm,
// measured on unit columns. Signals are reals in the operator's embedding, and need no padding.
namespace stela {

/// Sets each column of x to the fit to that of b by the coefficients listed, and the rest to zero.
void fit_on_support(const Operator& a, const std::vector<size_t>& support, View<const double> b,
                    View<double> x);

/// Replaces x by the fit on its own nonzero coefficients. For the truth, this is the oracle bound.
void refit_on_support(const Operator& a, std::span<const double> b, std::span<double> x);

}  // namespace stela
