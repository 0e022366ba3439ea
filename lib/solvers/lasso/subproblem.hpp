#pragma once

#include <vector>

#include "solvers/lasso/coordinate_descent.hpp"
#include "solvers/lasso/problem.hpp"

namespace stela::lasso {

/// The LASSO restricted to a set of coefficients, its members, and stated through their Gram
/// matrix. It keeps its storage from one signal to the next.
struct Subproblem {
  explicit Subproblem(const Problem& whole) : problem(&whole) {}

  size_t group() const { return problem->group(); }
  size_t size() const { return coordinates.size(); }
  /// Where a member starts in the whole problem.
  size_t origin(size_t member) const { return columns[member * group()]; }

  void clear();
  /// Adds coefficients that are not members yet, and whose columns are not zero.
  void extend(std::span<const size_t> newcomers);

  /// Takes x and the correlations from the signal, and sets the penalties for `lambda`. An
  /// optimality condition may be missed by `accuracy` times its penalty, or by rounding error.
  void load(const Signal& signal, double lambda, double accuracy);
  /// Writes x back and updates the residual.
  void store(Signal& signal) const;

  /// By how much a member misses its optimality condition; up to 1 is tolerated.
  double violation(size_t member) const;

  const Problem* problem;
  std::vector<size_t> columns;  ///< of A, one for each real
  Matrix<double> gram;          ///< in its top left corner
  std::vector<Coordinate> coordinates;
  Vector<> x;
  Vector<> correlation;
};

inline double Subproblem::violation(size_t member) const {
  const double* const value = &x[member * group()];
  const double* const force = &correlation[member * group()];
  const Coordinate& own = coordinates[member];
  if (is_zero(value, group())) return (pull(force, problem->domain) - own.penalty) * own.strictness;
  if (group() == 1) return std::abs(*force - std::copysign(own.penalty, *value)) * own.strictness;
  const double scale = own.penalty / modulus(value, 2);
  const double miss[2] = {force[0] - scale * value[0], force[1] - scale * value[1]};
  return modulus(miss, 2) * own.strictness;
}

}  // namespace stela::lasso
