#pragma once

#include <memory>

#include "solvers/lasso/problem.hpp"

namespace stela::omp {

using lasso::Problem;
using lasso::Signal;

/// The least-squares fit of a signal on a growing set of atoms. It keeps the signal's correlation
/// up to date, and its storage from one signal to the next.
class Fit {
 public:
  virtual ~Fit() = default;

  virtual void start(Signal& signal) = 0;
  /// Adds the atom that starts at column `first`. It is passed over if it cannot lower the misfit.
  virtual void add(size_t first) = 0;
  /// The atom with the largest correlation over its norm, among those that may be added.
  Peak best_atom(const Signal& signal) const { return best_of(signal, eligible_); }

  virtual size_t atoms() const = 0;
  /// ‖b − Ax‖².
  virtual double misfit() = 0;
  /// Brings the signal's x up to date.
  virtual void estimate() = 0;

 protected:
  explicit Fit(const Problem& problem);
  Peak best_of(const Signal& signal, std::span<const double> weights) const;

  const Problem& problem_;
  Vector<> inverse_norms_;
  Vector<> eligible_;  // the same, but zero for the atoms that have been tried
};

/// Updates the correlations directly, with no product, but keeps N numbers for each atom.
std::unique_ptr<Fit> projecting_fit(const Problem& problem);
/// Takes two products for each atom, keeps only their Gram matrix, and honours x ≥ 0.
std::unique_ptr<Fit> refitting_fit(const Problem& problem);

}  // namespace stela::omp
