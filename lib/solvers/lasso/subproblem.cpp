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
  for (size_t j = old; problem->has_ridge() && j < old + added; ++j) {
    g(j, j) += problem->penalty.ridge()[columns[j]];
  }
  for (const size_t first : newcomers) coordinates.push_back({.norm = problem->norms[first]});
}

void Subproblem::load(const Signal& signal, double lambda, double accuracy,
                      std::optional<double> known_rounding) {
  x.reset(columns.size(), signal.x.cols());
  correlation.reset(columns.size(), x.cols());
  for (size_t col = 0; col < x.cols(); ++col) {
    for (size_t j = 0; j < columns.size(); ++j) {
      x(j, col) = signal.x(columns[j], col);
      correlation(j, col) = signal.correlation(columns[j], col);
    }
  }
  rounding = known_rounding ? *known_rounding : rounding_error(*problem, signal);
  const bool bounded = problem->penalty.is_bounded();
  for (size_t member = 0, step = group(); member < size(); ++member) {
    Coordinate& own = coordinates[member];
    own.penalty = lambda * problem->penalty.weights()[columns[member * step]];
    own.strictness = 1 / std::max({accuracy * own.penalty, rounding * own.norm, DBL_MIN});
    if (bounded) own.bounds = problem->penalty.bounds(columns[member * step], signal.unit);
  }
}

void Subproblem::write(Signal& signal) const {
  for (size_t col = 0; col < x.cols(); ++col) {
    for (size_t j = 0; j < columns.size(); ++j) signal.x(columns[j], col) = x(j, col);
  }
}

void Subproblem::store(Signal& signal) const {
  write(signal);
  update_residual(*problem, signal);
}

}  // namespace stela::lasso
