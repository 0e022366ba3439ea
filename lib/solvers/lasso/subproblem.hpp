#pragma once

#include <optional>
#include <vector>

#include "solvers/lasso/problem.hpp"

namespace stela::lasso {

/// One coefficient of the problem min ½‖b − Ax‖² + Σ penalty·‖x‖, with each real between bounds.
struct Coordinate {
  double norm = 0;  ///< of its column; positive
  double penalty = 0;
  double strictness = 0;  ///< 1 over the tolerated violation of its optimality condition
  Interval bounds = {};
};

/// The LASSO restricted to a set of coefficients, its members, and stated through their Gram
/// matrix. It keeps its storage from one signal to the next.
struct Subproblem {
  explicit Subproblem(const Problem& whole) : problem(&whole) {}

  size_t group() const { return problem->group(); }
  size_t size() const { return coordinates.size(); }
  /// True if a member is a single real.
  bool is_scalar() const { return group() * problem->width() == 1; }

  void clear();
  /// Adds coefficients that are not members yet.
  void extend(std::span<const size_t> newcomers);

  /// Takes x and the correlations from the signal, and sets the penalties for `lambda`. An
  /// optimality condition may be missed by `accuracy` times its penalty, or by rounding error.
  /// The latter is rounding_error() unless it is given.
  void load(const Signal& signal, double lambda, double accuracy,
            std::optional<double> known_rounding = std::nullopt);
  /// Writes x back.
  void write(Signal& signal) const;
  /// The same, and updates the residual.
  void store(Signal& signal) const;

  const Problem* problem;
  std::vector<size_t> columns;  ///< of A, one for each real
  Matrix<double> gram;          ///< in its top left corner, with the ridge
  std::vector<Coordinate> coordinates;
  double rounding = 0;  ///< the signal's rounding_error()
  Matrix<double> x;
  Matrix<double> correlation;
};

}  // namespace stela::lasso
