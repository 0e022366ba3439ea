#pragma once

#include "solvers/method.hpp"

namespace stela {

/// Solves just the listed signals of the batch, and leaves the results of the others as they are.
void solve_some(const Method& method, std::span<const size_t> signals, const Batch& batch,
                const Array& x_hat, std::span<Outcome> outcomes);

}  // namespace stela
