#pragma once

#include <memory>

#include "solvers/method.hpp"

namespace stela::lasso {

/// Solves groups of `joint` signals by a method for groups of as many as a signal has reals. The
/// rows of B span no more directions than that, and turning them into those changes neither the
/// misfit nor the norm of a row of X.
std::unique_ptr<Method> with_fewer_snapshots(std::unique_ptr<Method> narrow, size_t joint);

}  // namespace stela::lasso
