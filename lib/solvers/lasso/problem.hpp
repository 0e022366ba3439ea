#pragma once

#include <vector>

#include "model/operator.hpp"
#include "model/penalty.hpp"
#include "model/proximal.hpp"
#include "solvers/tile.hpp"

namespace stela::lasso {

/// min ½‖b − Ax‖² + penalty(x), but for b and λ. Sizes and indices count reals, so a complex
/// coefficient starts at an even index. What it refers to must outlive it.
struct Problem {
  Problem(const Operator& whole, const Penalty& given_penalty);
  /// For a matrix that is known by its columns alone, which only working sets can solve with.
  Problem(const Columns& columns, const Penalty& given_penalty);

  size_t group() const { return a.group(); }
  size_t width() const { return penalty.width(); }
  bool has_ridge() const { return penalty.ridge().size() > 0; }
  /// True if so many reals are better served by products than by their Gram matrix.
  bool outgrows_gram(size_t reals) const;

  const Operator* op = nullptr;
  const Columns& a;
  const Penalty& penalty;
  /// √(‖aⱼ‖² + ρⱼ). Where that is zero any step is safe, and the largest of the others stands in.
  Vector<> norms;
  Vector<> steps;  ///< 1/norms²: the exact step of one coefficient
  double most_norm = 0;
  /// A column enters at a λ in proportion to its reach, its norm over its weight. These span the
  /// columns that have both; they are zero if none has.
  double least_reach = 0;
  double most_reach = 0;
};

/// One signal on its way to the solution, or as many as share a support, side by side.
struct Signal {
  size_t slot = 0;  ///< its place in the tile, which it fills from column slot·width
  Matrix<double> b;
  double energy = 0;  ///< ½‖b‖²
  double lambda = 0;
  double unit = 1;  ///< as in Strength

  Matrix<double> x;
  Matrix<double> residual;     ///< b − Ax
  Matrix<double> correlation;  ///< Aᵀ·residual − ρ ⊙ x, the descent of misfit and ridge

  size_t steps = 0;          ///< since it was loaded
  size_t steps_taken = 0;    ///< at this λ
  bool fixed_count = false;  ///< it runs for a set number of iterations, not to a tolerance
  double objective = 0;
  double gap = 0;
  double target_gap = 0;
  Status status = Status::unconverged;

  Strength strength() const { return {lambda, unit}; }
  /// What the gap is measured against. Only constraints can hold the objective above ½‖b‖².
  double yardstick() const { return std::max(energy, objective - gap); }
  /// Its columns of something that has the tile's.
  template <class T>
  View<T> part_of(View<T> tile) const {
    return tile.columns(slot * b.cols(), b.cols());
  }
};

/// Takes the columns of b, in the units of the tile. Each begins at the point that the penalty
/// allows nearest to its column of `start`, or at rest.
void load(const Problem& problem, const Tile& tile, View<const double> b, View<const double> start,
          std::vector<Signal>& signals);

/// Writes x and the outcome for each of the signal's columns. `outcomes` is the tile's part.
void store(const Tile& tile, const Signal& signal, const Outcome& outcome, const Array& x_hat,
           std::span<Outcome> outcomes);

/// Computes the residual from x.
void update_residual(const Problem& problem, Signal& signal);
/// Computes the correlations from the residuals, in one pass over A.
void update_correlations(const Problem& problem, std::span<Signal* const> signals);
/// Both of the above.
void refresh(const Problem& problem, Signal& signal);

/// ‖b − Ax‖².
double misfit(const Signal& signal);
/// ‖b − A·truth‖², for a tile that has the truth.
double true_misfit(const Problem& problem, const Tile& tile, const Signal& signal);
/// The error that rounding leaves in the correlation with a unit column.
double rounding_error(const Problem& problem, const Signal& signal);

/// out = shrink(x + steps ⊙ correlation), the step that all the solvers share. `out` may be
/// `correlation`, but not x.
void proximal_step(const Penalty& penalty, std::span<const double> steps, View<const double> x,
                   View<const double> correlation, Strength strength, View<double> out);

/// Where the coefficients start that are not zero in every column.
std::vector<size_t> support(View<const double> x, size_t group);
/// The same for a signal, without those that a bound holds.
std::vector<size_t> free_support(const Problem& problem, const Signal& signal);

}  // namespace stela::lasso
