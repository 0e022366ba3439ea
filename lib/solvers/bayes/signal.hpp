#pragma once

#include <span>
#include <vector>

#include "model/operator.hpp"
#include "solvers/bayes/prior.hpp"
#include "solvers/options.hpp"
#include "solvers/tile.hpp"

namespace stela::bayes {

/// The sum of the squares of a padded matrix.
double energy_of(View<const double> matrix);

/// The problem as both engines see it, on unit columns.
struct Model {
  Model(const Operator& given, const SolverOptions& options);

  Operator a;
  Coefficient coefficient;
  /// Of a Signal's b and x. Beyond M snapshots only bbᴴ matters, so M columns of its square root do
  /// the work of all. They would lose the signs that --nonneg needs.
  size_t columns;
  std::vector<double> inverse_scales;  ///< for each real of x
};

/// One signal of a tile, or the snapshots that share a support, on its way to an engine and back.
class Signal {
 public:
  /// Borrows both.
  void load(const Model& model, const Tile& tile, size_t first_slot);

  View<const double> b() const { return basis_ ? root_.view() : given_; }

  /// Shows x to the tile's observer, which must exist.
  template <class T>
  void show(const Observer& observer, size_t step, View<const T> x) const;
  /// `nonzero` has P(xⱼ ≠ 0) at the first real of each coefficient, if the tile wants that.
  template <class T>
  void store(View<const T> x, std::span<const T> nonzero, const Array& x_hat) const;
  /// Takes the variance of the noise in one real, and the outcomes of the whole batch.
  void report(Outcome outcome, double noise, std::span<Outcome> outcomes) const;

 private:
  /// Calls take(slot, x in the tile's units) for each snapshot.
  template <class T, class Take>
  void restore(View<const T> x, const Take& take) const;

  const Model* model_ = nullptr;
  const Tile* tile_ = nullptr;
  size_t first_slot_ = 0;
  View<const double> given_;
  // given = root·basis, where the rows of basis are orthonormal; absent if given is used as it is.
  Matrix<double> root_;
  Array basis_;
};

}  // namespace stela::bayes
