#pragma once

#include <span>
#include <vector>

#include "linalg/vector.hpp"
#include "model/proximal.hpp"

namespace stela {

/// One coefficient of the problem min ½‖b − Ax‖² + Σ penalty·|x|.
struct Coordinate {
  double norm = 0;  ///< of its column; positive
  double penalty = 0;
  double strictness = 0;  ///< 1 over the tolerated violation of its optimality condition
};

/// A coefficient as it would be on a column of unit norm.
struct UnitCoordinate {
  double x[2] = {};
  double correlation[2] = {};
  double penalty = 0;
  double strictness = 0;
};

/// Cyclic coordinate descent on a Gram matrix. Reading that matrix is all of its work, so it keeps
/// a float32 copy, and sums in float32 only the change of the correlations since a call began. Its
/// rounding error is then in proportion to the distance it goes, and vanishes over several calls.
class CoordinateDescent {
 public:
  struct Plan {
    Domain domain = Domain::real;
    size_t most_sweeps = 0;
    double overshoot = 0;  ///< the fraction, below 1, by which steps are lengthened
  };

  /// Until this is called, the Gram matrix may only gain rows and columns.
  void clear() { copied_ = 0; }

  /// Improves x, given gram = AᵀA and correlation = Aᵀ(b − Ax). True if in the last sweep no
  /// coordinate violated its condition by more than it tolerates.
  bool run(View<const double> gram, std::span<const Coordinate> coordinates, const Plan& plan,
           std::span<const double> correlation, std::span<double> x);

 private:
  Matrix<float> cosines_;  // the Gram matrix of the unit columns
  size_t copied_ = 0;
  Vector<> inverse_norms_;
  std::vector<UnitCoordinate> units_;
  Vector<float> change_;
};

}  // namespace stela
