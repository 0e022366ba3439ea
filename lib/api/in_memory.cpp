#include "api/in_memory.hpp"

#include <format>

#include "api/signal_files.hpp"
#include "base/error.hpp"
#include "training/train.hpp"

namespace stela {
namespace {

/// Throws an Error unless the array is absent, or finite and of that shape.
void check(const char* name, const Array& array, size_t rows, size_t cols) {
  if (!array) return;
  if (array.rows() != rows || array.cols() != cols) {
    throw Error(std::format("{} is {} but must be {}; signals are columns", name,
                            array.layout().shape(), Layout{rows, cols}.shape()));
  }
  Reader(name, array).read();
}

Dictionary own_dictionary(const Array& a, bool complex) {
  if (!a) throw Error("the dictionary is empty");
  if (a.complex() && !complex) throw Error("a complex dictionary needs complex signals");
  check("A", a, a.rows(), a.cols());
  return Dictionary(a.clone(), complex);
}

}  // namespace

ArraySolver::ArraySolver(const Array& a, const SolveOptions& options, const Layout& signals)
    : dictionary_(own_dictionary(a, signals.complex)), options_(options) {
  if (is_path(options)) {
    throw UsageError("a solver takes one λ; for a path, start each solver from the last result");
  }
  check("the weights", options.weights, unknowns(), 1);
  if (options.weights) options_.weights = options.weights.clone();
  check_solve_options(options_);
  method_ = bind_method(options_, dictionary_, signals.precision);
}

std::vector<Outcome> ArraySolver::solve(const Batch& batch, const Array& x_hat) const {
  if (!batch.b) throw Error("b is empty");
  check("b", batch.b, dictionary_.rows(), x_hat.cols());
  check("the start", batch.start, unknowns(), x_hat.cols());
  check("the truth", batch.truth, unknowns(), x_hat.cols());
  if (batch.start) {
    SolveOptions with_start = options_;
    with_start.init = true;
    check_solve_options(with_start);
  }
  std::vector<Outcome> outcomes(x_hat.cols());
  method_->solve(batch, x_hat, outcomes);
  require_in_range(x_hat, "the estimates");
  return outcomes;
}

Model train_on_draws(const Array& a, const SignalModel& signals, const TrainOptions& options) {
  return train({own_dictionary(a, a.complex()), signals, options.seed}, options).model;
}

Model train_on_pairs(const Array& a, const Array& b, const Array& x, const TrainOptions& options) {
  if (!b || !x) throw Error("b or x is empty");
  const Dictionary dictionary = own_dictionary(a, b.complex());
  check("b", b, a.rows(), b.cols());
  check("x", x, a.cols(), b.cols());
  return train({dictionary.array(), Examples{x, b}, options.seed}, options).model;
}

Scores score_arrays(const Array& x_hat, const Array& x, const Array& a, const Array& b,
                    const ScoreOptions& options) {
  if (!x_hat) throw Error("x_hat is empty");
  if (static_cast<bool>(a) != static_cast<bool>(b)) throw Error("give both A and b, or neither");
  check("x_hat", x_hat, a ? a.cols() : x_hat.rows(), x_hat.cols());
  check("x", x, x_hat.rows(), x_hat.cols());
  check("b", b, a.rows(), x_hat.cols());
  check("the weights", options.weights, x_hat.rows(), 1);
  Estimates estimates{x_hat, x, b, std::nullopt};
  if (a) estimates.dictionary = own_dictionary(a, x_hat.complex());
  Scorer scorer(options);
  scorer.add(estimates);
  return scorer.scores();
}

}  // namespace stela
