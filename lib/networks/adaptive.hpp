#pragma once

#include "networks/pass.hpp"

// The parameters that LSTELA and HyperLISTA share, which set their thresholds anew for each signal.
namespace stela {

/// With it a threshold is six times the mean error of a coefficient, as c·μ·‖e‖₁ = 6·‖e‖₁/N.
inline double starting_constant(const Start& start, size_t) {
  const double coherence = start.a.coherence();
  return 6 / (static_cast<double>(start.a.cols()) * (coherence > 1e-6 ? coherence : 1));
}

/// A constant that multiplies the coherence. Its start is of the right order only for a
/// well-conditioned A. Its gradient misses most of the jumps of the selection, so it moves slowly.
inline Parameter coherence_constant(std::string_view name) {
  return {.name = name,
          .extent = Extent::single,
          .start = starting_constant,
          .rate = 0.15,
          .polish_rate = 0.5,
          .scanned = true};
}

/// One that sets a threshold. A small sample holds no signal that stalls, so the search favours
/// thresholds that are too high.
inline Parameter threshold_constant(std::string_view name) {
  Parameter constant = coherence_constant(name);
  constant.margin = 0.82;
  return constant;
}

}  // namespace stela
