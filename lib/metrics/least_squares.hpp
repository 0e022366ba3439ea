#pragma once

#include <span>

#include "model/dictionary.hpp"

namespace stela {

/// Replaces x by the least-squares fit to b on the support of x, its nonzero coefficients. Where
/// those columns are dependent it takes the fit of least norm, measured on unit columns. Applied
/// to the truth, this is the oracle bound. Both are reals in the dictionary's embedding.
void refit_on_support(const Dictionary& dictionary, std::span<const double> b, std::span<double> x);

}  // namespace stela
