#pragma once

#include <span>
#include <vector>

#include "solvers/bayes/spectrum.hpp"

namespace stela {

/// Takes a tile of signals towards min ‖x‖₁ subject to Ax = b, by relaxed Douglas-Rachford
/// splitting (Eckstein and Bertsekas, 1992).
template <class T>
class BasisPursuit {
 public:
  /// From x = 0, for the listed columns of y = Uᵀb.
  void start(const PackedSvd<T>& spectrum, View<const double> y, std::span<const size_t> signals);
  void advance(size_t iterations);
  /// Of the signal at this place in the list.
  void estimate(size_t place, std::span<T> x) const;

 private:
  const PackedSvd<T>* spectrum_ = nullptr;
  // Each signal is in units of its threshold, so that a step treats the tile as one long vector.
  std::vector<T> thresholds_;
  Matrix<T> targets_;  // Vᵀ·A†b
  Matrix<T> gains_;    // the diagonal of Vᵀ·A†A·V, in every column
  Matrix<T> spectra_;
  Matrix<T> x_;
  Matrix<T> z_;
  Matrix<T> step_;
};

}  // namespace stela
