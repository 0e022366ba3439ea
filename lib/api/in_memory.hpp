#pragma once

#include <memory>
#include <vector>

#include "api/methods.hpp"
#include "metrics/scores.hpp"
#include "synth/signal_model.hpp"
#include "training/options.hpp"

// Solving, training and scoring for arrays that come from a caller, and so are checked first.
namespace stela {

class ArraySolver {
 public:
  /// Keeps copies of `a` and of any weights. `signals` gives the element type of b and x̂.
  ArraySolver(const Array& a, const SolveOptions& options, const Layout& signals);

  size_t unknowns() const { return dictionary_.cols(); }

  /// Fills `x_hat`, which is N×S, and returns an outcome for each signal.
  std::vector<Outcome> solve(const Batch& batch, const Array& x_hat) const;

 private:
  Operator dictionary_;
  SolveOptions options_;
  std::shared_ptr<const Method> method_;
};

Model train_on_draws(const Array& a, const SignalModel& signals, const TrainOptions& options);
Model train_on_pairs(const Array& a, const Array& b, const Array& x, const TrainOptions& options);

/// `a` and `b` may both be absent, and so may `x`.
Scores score_arrays(const Array& x_hat, const Array& x, const Array& a, const Array& b,
                    const ScoreOptions& options);

}  // namespace stela
