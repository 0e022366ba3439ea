#pragma once

#include <memory>
#include <span>

#include "solvers/lasso/problem.hpp"

namespace stela::lasso {

/// All that sets one LASSO solver apart from another. An object serves one tile at a time.
class Steps {
 public:
  virtual ~Steps() = default;

  /// Starts a tile of `count` signals.
  virtual void reset(size_t count) = 0;
  /// One iteration for each signal. It updates x and the residual; the driver does the rest.
  virtual void advance(std::span<Signal* const> signals) = 0;
  /// False asks for another iteration, even though the gap is small enough.
  virtual bool may_stop(const Signal& /*signal*/) const { return true; }
  /// A last word on a signal that seems to have converged, before it is checked again.
  virtual void settle(Signal& /*signal*/) {}
};

using MakeSteps = std::unique_ptr<Steps> (*)(const Problem&);

std::unique_ptr<Steps> ista_steps(const Problem& problem);
std::unique_ptr<Steps> fista_steps(const Problem& problem);
std::unique_ptr<Steps> stela_steps(const Problem& problem);
std::unique_ptr<Steps> n_stela_steps(const Problem& problem);
/// The `lasso` method: working sets, unless the operator is large.
std::unique_ptr<Steps> lasso_steps(const Problem& problem);

}  // namespace stela::lasso
