#pragma once

#include "solvers/solver.hpp"

namespace stela {

const std::vector<SolverEntry>& solvers();

}  // namespace stela
