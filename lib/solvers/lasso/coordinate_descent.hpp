#pragma once

#include <span>
#include <vector>

#include "solvers/lasso/subproblem.hpp"

namespace stela::lasso {

/// A subproblem as it would be on columns of unit norm, and the state of its descent.
struct UnitProblem {
  Matrix<float> cosines;  ///< the Gram matrix
  std::vector<Coordinate> coordinates;
  /// These two hold each member's reals in turn, column by column. The correlation is as it was
  /// when the descent began.
  std::vector<double> x;
  std::vector<double> correlation;
  Matrix<float> change;  ///< of the correlation since then, laid out as in the subproblem
};

/// Cyclic coordinate descent on a Gram matrix. Reading that matrix is all of its work, so it keeps
/// a float32 copy, and sums in float32 only the change of the correlations since a call began. Its
/// rounding error is then in proportion to the distance it goes, and vanishes over several calls.
class CoordinateDescent {
 public:
  /// Until this is called, the subproblem may only gain members.
  void clear() { copied_ = 0; }

  /// Improves x, but leaves the correlation as it was. Steps are lengthened by the fraction
  /// `overshoot`, below 1. True if in the last sweep no member violated its condition by more than
  /// it tolerates.
  bool run(Subproblem& sub, size_t most_sweeps, double overshoot);

 private:
  UnitProblem unit_;
  size_t copied_ = 0;
  Vector<> inverse_norms_;
};

}  // namespace stela::lasso
