#pragma once

#include <vector>

#include "linalg/cholesky.hpp"
#include "solvers/lasso/subproblem.hpp"

namespace stela::lasso {

/// A convex quadratic in real variables, each with the penalty and the bounds of its coordinate.
/// The vectors are padded as columns of a Matrix are.
struct Quadratic {
  View<const double> hessian;
  std::span<const Coordinate> coordinates;
  std::span<double> x;
  std::span<double> descent;  ///< minus its gradient at x
  /// Σx stays as it is. The descent is then known only up to a constant.
  bool keeps_sum = false;
};

/// Newton's method on the variables that are at no kink or bound, the active set. One that reaches
/// either leaves the set, and the worst violator outside it enters. This is the finite method of
/// Lawson and Hanson, whose speed does not depend on how parallel the columns are.
///
/// The factor of the Hessian carries over from call to call, so nothing else may change an entry of
/// it, remove a variable or move one to a kink, without a call to clear().
class ActiveSet {
 public:
  void clear();
  void solve(const Quadratic& q);

  /// The active variables, and the factor of their Hessian in that order.
  std::span<const size_t> active() const { return active_; }
  const Cholesky& factor() const { return factor_; }

 private:
  struct Violations {
    double inside = 0;
    double outside = 0;
    size_t outsider = 0;
  };

  Violations worst_violations(const Quadratic& q) const;
  void admit_free(const Quadratic& q);
  void append(const Quadratic& q, size_t variable);
  void find_direction(const Quadratic& q);
  void hold_sum(const Quadratic& q);
  /// Where the penalty is linear around an active variable.
  Interval piece(const Quadratic& q, size_t variable) const;
  /// Returns the share of the Newton step that it took before a variable had to leave.
  double newton_step(const Quadratic& q);

  std::vector<size_t> active_;
  std::vector<double> signs_;  // for each variable: its side of zero if it is active, else 0
  Cholesky factor_;
  double tie_ = 0;  // added to every entry of the Hessian while the sum is held
  Vector<> direction_;
  Vector<> coupling_;
  Vector<> change_;  // of the descent
  std::vector<const double*> hessian_columns_;
};

}  // namespace stela::lasso
