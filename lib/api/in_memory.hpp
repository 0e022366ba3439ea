#pragma once

#include <memory>
#include <string>

#include "api/methods.hpp"
#include "base/sparse_matrix.hpp"
#include "io/reader.hpp"
#include "metrics/scores.hpp"
#include "model/kinds.hpp"
#include "synth/signal_model.hpp"
#include "training/options.hpp"

// Solving, training and scoring for arrays that come from a caller, and so are checked first.
// A is a Reader, be it dense, sparse or an operator.
namespace stela {

/// The A of a file, which stays sparse or an operator if it is one.
Reader load_dictionary(const std::string& file);
/// These keep copies.
Reader dictionary_of(const Array& dense);
Reader dictionary_of(const OperatorSpec& spec);
inline Reader dictionary_of(const Reader& loaded) { return loaded; }

class PosedProblem;

class ArraySolver {
 public:
  /// Keeps copies of any arrays in the options. `signals` gives the element type of b and x̂.
  ArraySolver(const Reader& a, SolveOptions options, const Layout& signals);

  size_t unknowns() const { return a_.cols(); }

  /// Fills `x_hat`, which is N×S, and returns it with the rest.
  Estimate solve(Batch batch, const Array& x_hat) const;

 private:
  Reader a_;
  SolveOptions options_;
  std::shared_ptr<const PosedProblem> problem_;
  std::shared_ptr<const Method> method_;  ///< null if it depends on the number of signals
};

Model train_on_draws(const Reader& a, const SignalModel& signals, const TrainOptions& options);
Model train_on_pairs(const Reader& a, const Array& b, const Array& x, const TrainOptions& options);

/// `a` and `b` may both be absent, and so may `x`.
Scores score_arrays(const Array& x_hat, const Array& x, const Reader& a, const Array& b,
                    const ScoreOptions& options);

}  // namespace stela
