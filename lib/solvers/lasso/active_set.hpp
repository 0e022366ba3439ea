#pragma once

#include <vector>

#include "linalg/cholesky.hpp"
#include "solvers/lasso/subproblem.hpp"

namespace stela::lasso {

/// Newton's method on the nonzero members of a subproblem, the active set. One that reaches zero
/// leaves the set, and the worst violator outside it enters. For real data this is the finite
/// method of Lawson and Hanson, whose speed does not depend on how parallel the columns are.
///
/// The factor of the Hessian carries over from call to call, so nothing else may change the
/// subproblem's x, or remove members, without a call to clear().
class ActiveSet {
 public:
  void clear();
  void solve(Subproblem& sub);

 private:
  void factorise(const Subproblem& sub);
  void append(const Subproblem& sub, size_t member);
  void enter(Subproblem& sub, size_t member);
  /// True if a member left the set.
  bool newton_step(Subproblem& sub);
  void find_direction(const Subproblem& sub);
  double first_zero(const Subproblem& sub, size_t position) const;
  /// Takes the step if it does not raise the objective.
  bool try_step(Subproblem& sub, double length);
  bool raises_objective(const Subproblem& sub) const;

  std::vector<size_t> active_;  // members, in the order of the factor
  Cholesky factor_;
  Vector<> direction_;
  Vector<> coupling_;
  Vector<> change_;  // of the correlations
  std::vector<double> move_;
  std::vector<const double*> gram_columns_;
};

/// Refits the listed coefficients of x by least squares, within their domain, while the others stay
/// as they are. It updates the residual and the correlation.
void refit(const Problem& problem, Signal& signal, std::vector<size_t> coefficients);

}  // namespace stela::lasso
