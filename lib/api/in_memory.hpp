#pragma once

#include <memory>
#include <vector>

#include "api/methods.hpp"
#include "metrics/scores.hpp"

// Solving and scoring for arrays that come from a caller, and so are checked first.
namespace stela {

class ArraySolver {
 public:
  /// Keeps a copy of `a`. `signals` gives the element type of b and x̂.
  ArraySolver(const Array& a, const SolveOptions& options, const Layout& signals);

  size_t unknowns() const { return dictionary_.cols(); }

  /// Fills `x_hat`, which is N×S, and returns an outcome for each signal.
  std::vector<Outcome> solve(const Batch& batch, const Array& x_hat) const;

 private:
  Dictionary dictionary_;
  std::shared_ptr<const Method> method_;
};

/// `a` and `b` may both be absent, and so may `x`.
Scores score_arrays(const Array& x_hat, const Array& x, const Array& a, const Array& b,
                    const ScoreOptions& options);

}  // namespace stela
