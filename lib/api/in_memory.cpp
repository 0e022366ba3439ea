#include "api/in_memory.hpp"

#include <format>

#include "api/posed_problem.hpp"
#include "api/signal_files.hpp"
#include "base/error.hpp"
#include "io/operator_file.hpp"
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

Operator operator_for(const Reader& a, bool complex) {
  if (a.layout().complex && !complex) throw Error("a complex dictionary needs complex signals");
  return read_operator(a, complex);
}

/// b, or the kept samples of it if it has all of a masked operator's.
Array measurements(const Reader& a, const Array& b, size_t count) {
  const SignalLength length = measurement_length(a);
  if (length.masked != nullptr && b.rows() == a.cols() && b.cols() == count) {
    return fit_signals(Reader("b", b), false, length).read();
  }
  check("b", b, a.rows(), count);
  return b;
}

Array own_copy(const Array& entries, std::string_view name) {
  if (!entries) return {};
  if (entries.complex()) throw Error(std::format("{} must be real", name));
  return Array::borrow({entries.rows() * entries.cols(), 1, false, entries.precision()},
                       entries.data())
      .clone()
      .as(Precision::f64, false);
}

}  // namespace

Reader load_dictionary(const std::string& file) { return matrix_of(open_input(file), "A"); }

Reader dictionary_of(const Array& dense) {
  if (!dense) throw Error("the dictionary is empty");
  return {"A", dense.clone()};
}

Reader dictionary_of(const OperatorSpec& spec) {
  OperatorSpec own = spec;
  for (Array* array : {&own.kernel, &own.mask}) {
    if (!*array) continue;
    check("the kernel or mask", *array, array->rows() * array->cols(), 1);
    *array = array->clone();
  }
  return operator_reader("A", std::move(own));
}

ArraySolver::ArraySolver(const Reader& a, SolveOptions options, const Layout& signals)
    : a_(a), options_(std::move(options)) {
  if (is_path(options_)) {
    throw UsageError("a solver takes one λ; for a path, start each solver from the last result");
  }
  options_.weights = own_copy(options_.weights, "the weights");
  options_.lower = own_copy(options_.lower, "a bound");
  options_.upper = own_copy(options_.upper, "a bound");
  check_solve_options(options_);
  problem_ = std::make_shared<const PosedProblem>(operator_for(a, signals.complex),
                                                  signal_length(a, options_.shape).shape, options_);
  if (options_.joint != kJointAll) method_ = problem_->bind(options_, signals.precision);
}

Estimate ArraySolver::solve(Batch batch, const Array& x_hat) const {
  if (!batch.b) throw Error("b is empty");
  batch.b = measurements(a_, batch.b, x_hat.cols());
  check("the start", batch.start, unknowns(), x_hat.cols());
  check("the truth", batch.truth, unknowns(), x_hat.cols());
  if (is_told_truth(options_) && !batch.truth) throw UsageError("an oracle needs the truth");
  const size_t joint = group_size(options_.joint, x_hat.cols());
  std::shared_ptr<const Method> method = method_;
  if (batch.start || !method) {
    SolveOptions options = options_;
    options.init = static_cast<bool>(batch.start);
    options.joint = joint;
    check_solve_options(options);
    if (!method) method = problem_->bind(options, x_hat.precision());
  }
  const bool in_place = problem_->estimates(x_hat.cols(), x_hat.precision()) == x_hat.layout();
  Estimate found = problem_->solve(*method, batch, options_, in_place ? x_hat : Array());
  require_in_range(found.x_hat, "the estimates");
  if (!in_place) {
    const Array widened = found.x_hat.as(x_hat.precision(), x_hat.complex());
    std::copy_n(widened.data(), x_hat.layout().bytes(), x_hat.data());
  }
  return found;
}

Model train_on_draws(const Reader& a, const SignalModel& signals, const TrainOptions& options) {
  return train({read_operator(a, false), signals, options.seed}, options).model;
}

Model train_on_pairs(const Reader& a, const Array& b, const Array& x, const TrainOptions& options) {
  if (!b || !x) throw Error("b or x is empty");
  check("x", x, a.cols(), b.cols());
  const Examples pairs{x, measurements(a, b, b.cols())};
  return train({operator_for(a, b.complex() || x.complex()), pairs, options.seed}, options).model;
}

Scores score_arrays(const Array& x_hat, const Array& x, const Reader& a, const Array& b,
                    const ScoreOptions& options) {
  if (!x_hat) throw Error("x_hat is empty");
  if (static_cast<bool>(a) != static_cast<bool>(b)) throw Error("give both A and b, or neither");
  check("x_hat", x_hat, a ? a.cols() : x_hat.rows(), x_hat.cols());
  check("x", x, x_hat.rows(), x_hat.cols());
  Estimates estimates{x_hat, x, {}, std::nullopt};
  if (a) {
    estimates.b = measurements(a, b, x_hat.cols());
    estimates.dictionary = operator_for(a, x_hat.complex());
  }
  Scorer scorer(options);
  scorer.add(estimates);
  return scorer.scores();
}

}  // namespace stela
