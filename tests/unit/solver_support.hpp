#pragma once

#include <complex>
#include <initializer_list>

#include "metrics/nmse.hpp"
#include "numeric_support.hpp"
#include "solvers/solvers.hpp"
#include "synth/dictionaries.hpp"
#include "synth/signals.hpp"

namespace stela::test {

struct Solution {
  Array x;
  std::vector<Outcome> outcomes;

  size_t count(Status status) const {
    return std::ranges::count(outcomes, status, &Outcome::status);
  }
  bool converged() const { return count(Status::converged) == outcomes.size(); }
};

inline Solution solve_batch(std::string_view name, const Array& a, const Batch& batch,
                            const SolverOptions& options) {
  Solution solution{Array(Layout{a.cols(), batch.b.cols(), batch.b.complex()}),
                    std::vector<Outcome>(batch.b.cols())};
  make_solver(name, Dictionary(a, batch.b.complex()), options)
      ->solve(batch, solution.x, solution.outcomes);
  return solution;
}

inline Solution solve_with(std::string_view name, const Array& a, const Array& b,
                           const SolverOptions& options = {}) {
  return solve_batch(name, a, {b, {}, {}, {}}, options);
}

inline SolverOptions at_lambda(double lambda, double tol = 1e-10) {
  SolverOptions options;
  options.lambda = {lambda};
  options.tol = tol;
  return options;
}

inline SolverOptions searching(LambdaSearch search) {
  SolverOptions options;
  options.lambda_search = search;
  return options;
}

/// Reals by columns; a complex entry is two of them.
inline Array matrix_of(size_t rows, std::initializer_list<double> reals, bool complex = false) {
  Array array(Layout{rows, reals.size() / rows / (complex ? 2 : 1), complex});
  std::ranges::copy(reals, array.reals<double>().data);
  return array;
}

inline Array identity(size_t size) {
  Array array = Array::zeros({size, size});
  for (size_t i = 0; i < size; ++i) array.reals<double>()(i, i) = 1;
  return array;
}

/// Multiplies each column by factor(its index).
template <class Factor>
Array with_columns_scaled(const Array& array, Factor factor) {
  Array scaled = array.clone();
  for (size_t col = 0; col < array.cols(); ++col) {
    for (double& value : scaled.reals<double>().column(col)) value *= factor(col);
  }
  return scaled;
}

inline Array times(double factor, const Array& array) {
  return with_columns_scaled(array, [&](size_t) { return factor; });
}

inline Examples examples(const Array& a, const SignalModel& model, size_t count) {
  return SignalSource(Dictionary(a), model, 5, Stream::data).draw(0, count, Precision::f64);
}

inline double oracle_lasso_db(const Array& a, const Examples& data) {
  const Batch batch{data.b, data.x, {}, {}};
  return nmse_db(solve_batch("lasso", a, batch, searching(LambdaSearch::oracle)).x, data.x);
}

inline std::complex<double> entry(const Array& array, size_t row, size_t col) {
  const View<double> reals = array.reals<double>();
  if (array.complex()) return {reals(2 * row, col), reals(2 * row + 1, col)};
  return reals(row, col);
}

/// Aᴴ(b − Ax) of one signal, in plain complex arithmetic that shares nothing with the solvers.
inline std::vector<std::complex<double>> correlations(const Array& a, const Array& b,
                                                      const Array& x, size_t signal) {
  std::vector<std::complex<double>> forces(a.cols());
  for (size_t i = 0; i < a.rows(); ++i) {
    std::complex<double> residual = entry(b, i, signal);
    for (size_t j = 0; j < a.cols(); ++j) residual -= entry(a, i, j) * entry(x, j, signal);
    for (size_t j = 0; j < a.cols(); ++j) forces[j] += std::conj(entry(a, i, j)) * residual;
  }
  return forces;
}

/// The largest violation of the LASSO's optimality conditions, each over its column's norm.
inline double optimality_error(const Array& a, const Array& b, const Array& x,
                               const SolverOptions& options) {
  const Dictionary dictionary(a);
  double worst = 0;
  for (size_t signal = 0; signal < b.cols(); ++signal) {
    const std::vector forces = correlations(a, b, x, signal);
    for (size_t j = 0; j < a.cols(); ++j) {
      const std::complex<double> force = forces[j];
      const std::complex<double> value = entry(x, j, signal);
      const double penalty =
          options.lambda[0] * (options.weights ? entry(options.weights, j, 0).real() : 1);
      const double miss = value != 0.0
                              ? std::abs(force - penalty * value / std::abs(value))
                              : (options.nonneg ? force.real() : std::abs(force)) - penalty;
      if (std::isnan(miss) || (options.nonneg && value.real() < 0)) return INFINITY;
      worst = std::max(worst, miss / std::max(dictionary.norms()[j], 1e-300));
    }
  }
  return worst;
}

}  // namespace stela::test
