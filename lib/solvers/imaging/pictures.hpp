#pragma once

#include "model/kinds.hpp"
#include "solvers/solver.hpp"

namespace stela {

/// Whether signals of this shape may be pictures that the user gave no basis for.
bool may_be_pictures(const Operator& a, const Shape& shape, const SolverOptions& options);

/// Gives each signal that is smooth and not sparse to make_imaging(), and the rest to `sparse`.
std::unique_ptr<Method> with_pictures(const Operator& a, const Shape& shape,
                                      std::unique_ptr<Method> sparse);

}  // namespace stela
