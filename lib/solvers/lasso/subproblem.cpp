#include "solvers/lasso/subproblem.hpp"

#include <cfloat>

namespace stela::lasso {

void Subproblem::clear() {
  columns.clear();
  coordinates.clear();
}

void Subproblem::extend(std::span<const size_t> newcomers) {
  const size_t old = columns.size();
  for (const size_t first : newcomers) {
    for (size_t part = 0; part < group(); ++part) columns.push_back(first + part);
  }
  const size_t added = columns.size() - old;
  if (added == 0) return;
  make_room(gram, columns.size());
  const View<double> g = gram;
  problem->a.gram(columns, std::span(columns).last(added), g.columns(old, added));
  for (size_t col = 0; col < old; ++col) {
    for (size_t row = old; row < old + added; ++row) g(row, col) = g(col, row);
  }
  for (size_t j = old; j < old + added; j += group()) {
    coordinates.push_back({.norm = problem->a.norms()[columns[j]]});
  }
}

void Subproblem::load(const Signal& signal, double lambda, double accuracy) {
  x.reset(columns.size());
  correlation.reset(columns.size());
  for (size_t j = 0; j < columns.size(); ++j) {
    x[j] = signal.x[columns[j]];
    correlation[j] = signal.correlation[columns[j]];
  }
  const double rounding = rounding_error(*problem, signal);
  for (size_t member = 0; member < size(); ++member) {
    const double penalty = lambda * problem->weights[origin(member)];
    const double noise = rounding * coordinates[member].norm;
    coordinates[member].penalty = penalty;
    coordinates[member].strictness = 1 / std::max({accuracy * penalty, noise, DBL_MIN});
  }
}

void Subproblem::store(Signal& signal) const {
  for (size_t j = 0; j < columns.size(); ++j) signal.x[columns[j]] = x[j];
  update_residual(*problem, signal);
}

}  // namespace stela::lasso
