#pragma once

// The library on Armadillo matrices of float, double or their complex types. Signals are columns.
// Nothing here prints or exits: failures throw stela::Error. See stela-library(3).

#include <armadillo>
#include <string>
#include <type_traits>
#include <vector>

#include "api/files.hpp"
#include "api/in_memory.hpp"
#include "base/error.hpp"
#include "base/threads.hpp"
#include "base/version.hpp"
#include "synth/dictionaries.hpp"

namespace stela {

/// A matrix parameter that takes no part in deduction, so that it accepts expressions and `{}`.
template <class T>
using MatrixOf = std::type_identity_t<arma::Mat<T>>;

template <class T>
Layout layout_of(size_t rows = 0, size_t cols = 0) {
  using Real = typename arma::Mat<T>::pod_type;
  static_assert(std::is_same_v<Real, float> || std::is_same_v<Real, double>);
  return {rows, cols, !std::is_same_v<T, Real>,
          std::is_same_v<Real, float> ? Precision::f32 : Precision::f64};
}

/// An Array over the matrix's own entries; absent if it is empty.
template <class T>
Array view_of(const arma::Mat<T>& matrix) {
  if (matrix.empty()) return {};
  return Array::borrow(layout_of<T>(matrix.n_rows, matrix.n_cols), matrix.memptr());
}

/// A copy. Throws an Error rather than drop an imaginary part.
template <class T = double>
arma::Mat<T> to_matrix(const Array& array) {
  const Array converted = array.as(layout_of<T>().precision, layout_of<T>().complex);
  return {reinterpret_cast<const T*>(converted.data()), array.rows(), array.cols()};
}

/// Reads any format that the tools do. FILE:NAME picks one array of a container.
template <class T = double>
arma::Mat<T> load_matrix(const std::string& file) {
  return to_matrix<T>(load_array(file));
}

/// Writes the format of the extension. In an .npz or .mat file the matrix is called `name`.
template <class T>
void save_matrix(const arma::Mat<T>& matrix, const std::string& path,
                 const std::string& name = "x") {
  save_array(view_of(matrix), path, name);
}

/// Wherever a call takes A, that may be a dense or sparse matrix, an OperatorSpec, or what
/// load_dictionary() returns.
template <class T>
Reader dictionary_of(const arma::Mat<T>& dense) {
  return dictionary_of(view_of(dense));
}

template <class T>
Reader dictionary_of(const arma::SpMat<T>& sparse) {
  if (sparse.n_elem == 0) throw Error("the dictionary is empty");
  sparse.sync();
  const Layout layout = layout_of<T>(sparse.n_rows, sparse.n_cols);
  const auto* reals = reinterpret_cast<const arma::SpMat<T>::pod_type*>(sparse.values);
  return {"A", SparseMatrix{layout,
                            {sparse.col_ptrs, sparse.col_ptrs + sparse.n_cols + 1},
                            {sparse.row_indices, sparse.row_indices + sparse.n_nonzero},
                            {reals, reals + sparse.n_nonzero * layout.group()}}};
}

template <class T>
struct Solution {
  arma::Mat<T> x;
  arma::Row<T> intercept;                                  ///< empty unless the options ask for it
  arma::Mat<typename arma::Mat<T>::pod_type> probability;  ///< likewise
  std::vector<Outcome> outcomes;                           ///< one for each column
  Summary summary;
};

/// A method bound to a dictionary, for signals with entries of type T. Build it once; any number of
/// threads may then call solve() at the same time.
template <class T = double>
class Solver {
 public:
  /// Copies A, which may be real even if T is complex.
  template <class AnyDictionary>
  explicit Solver(const AnyDictionary& a, const SolveOptions& options = {})
      : solver_(dictionary_of(a), options, layout_of<T>()) {}

  /// `start` is for the LASSO solvers, and `truth` for the oracles.
  Solution<T> solve(const arma::Mat<T>& b, const arma::Mat<T>& start = {},
                    const arma::Mat<T>& truth = {}) const {
    Solution<T> solution;
    solution.x.set_size(solver_.unknowns(), b.n_cols);
    Estimate found =
        solver_.solve({view_of(b), view_of(truth), view_of(start), {}}, view_of(solution.x));
    if (found.intercept) solution.intercept = to_matrix<T>(found.intercept);
    if (found.probability) {
      solution.probability = to_matrix<typename arma::Mat<T>::pod_type>(found.probability);
    }
    solution.outcomes = std::move(found.outcomes);
    for (const Outcome& outcome : solution.outcomes) solution.summary.add(outcome);
    return solution;
  }

 private:
  ArraySolver solver_;
};

template <class T>
Solver(const arma::Mat<T>&, const SolveOptions& = {}) -> Solver<T>;
template <class T>
Solver(const arma::SpMat<T>&, const SolveOptions& = {}) -> Solver<T>;

/// Trains on fresh signals drawn from `signals`, which are complex if A is.
template <class AnyDictionary>
Model train(const AnyDictionary& a, const SignalModel& signals, const TrainOptions& options = {}) {
  return train_on_draws(dictionary_of(a), signals, options);
}

/// Trains on the caller's own pairs.
template <class AnyDictionary, class T>
Model train(const AnyDictionary& a, const arma::Mat<T>& b, const MatrixOf<T>& x,
            const TrainOptions& options = {}) {
  return train_on_pairs(dictionary_of(a), view_of(b), view_of(x), options);
}

/// Scores estimates against the truth.
template <class T>
Scores evaluate(const arma::Mat<T>& x_hat, const MatrixOf<T>& x, const ScoreOptions& options = {}) {
  return score_arrays(view_of(x_hat), view_of(x), {}, {}, options);
}

/// The same with the residual and, if asked, the oracle. Here the truth may be empty.
template <class T, class AnyDictionary>
Scores evaluate(const arma::Mat<T>& x_hat, const MatrixOf<T>& x, const AnyDictionary& a,
                const MatrixOf<T>& b, const ScoreOptions& options = {}) {
  return score_arrays(view_of(x_hat), view_of(x), dictionary_of(a), view_of(b), options);
}

}  // namespace stela
