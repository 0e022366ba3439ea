#pragma once

#include <vector>

#include "solvers/lasso/active_set.hpp"

namespace stela::lasso {

/// Solves a subproblem at a speed that does not depend on how parallel its columns are. Single
/// reals go straight to an active set. Larger groups are solved for their norms.
///
/// What it has factorised carries over from call to call, so nothing else may change the
/// subproblem's x, or remove members, without a call to clear().
class Newton {
 public:
  void clear() { fitter_.clear(); }
  void solve(Subproblem& sub);

 private:
  /// Makes x the best for the given norms.
  void fit(Subproblem& sub, std::span<const double> norms);
  void scale_down(Subproblem& sub, std::span<const double> norms);
  /// Lists the members whose norm is free to move. False if all meet their conditions.
  bool choose_candidates(const Subproblem& sub);
  void find_hessian(const Subproblem& sub);
  void add_curvature(const Subproblem& sub, std::span<const size_t> active, const Cholesky& factor,
                     View<const double> correlation);
  void find_target(const Subproblem& sub);
  /// False if no step towards the target lowers the objective.
  bool line_search(Subproblem& sub);
  double rise_since(const Subproblem& sub, std::span<const double> norms,
                    View<const double> correlation) const;

  ActiveSet fitter_;
  std::vector<Coordinate> reals_;  // of the fit
  std::vector<double> norms_;      // η, for each member; what x was last fitted to
  Vector<> pulls_;                 // ‖correlation‖, for each real

  ActiveSet stepper_;
  std::vector<size_t> candidates_;
  Matrix<double> hessian_;
  Vector<> target_;
  Matrix<double> halves_;
  Matrix<double> phases_;
  Matrix<double> explained_;
  Matrix<double> alignment_;
};

}  // namespace stela::lasso
