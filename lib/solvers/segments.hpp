#pragma once

#include "solvers/solver.hpp"

namespace stela {

/// Solves a long convolution with a short kernel as many small, overlapping problems, each by the
/// method that `make` binds to its matrix. Null for any other operator.
std::unique_ptr<Method> make_segmented(
    const Operator& a, size_t joint,
    const std::function<std::unique_ptr<Method>(const Operator&)>& make);

}  // namespace stela
