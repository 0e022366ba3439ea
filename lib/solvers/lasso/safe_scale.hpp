#pragma once

#include <functional>

#include "solvers/solver.hpp"

namespace stela::lasso {

using MakeMethod = std::function<std::unique_ptr<Method>(const Operator&, const SolverOptions&)>;

/// make(a, options), for a method that squares the entries of A. If those would overflow or
/// underflow, it gets A and b times one power of two, which has the same x.
std::unique_ptr<Method> at_safe_scale(const Operator& a, const SolverOptions& options,
                                      const MakeMethod& make);

}  // namespace stela::lasso
