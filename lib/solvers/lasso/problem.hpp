#pragma once

#include <cmath>
#include <vector>

#include "linalg/vector.hpp"
#include "model/dense_columns.hpp"
#include "model/proximal.hpp"
#include "solvers/method.hpp"

namespace stela::lasso {

/// min ½‖b − Ax‖² + λ·Σ wⱼ|xⱼ|, but for b and λ. Sizes and indices count reals, so a complex
/// coefficient starts at an even index.
struct Problem {
  /// `given_weights` holds one per coefficient, or none for all ones.
  Problem(View<const double> matrix, Domain given_domain, std::span<const double> given_weights);

  size_t group() const { return a.group(); }

  DenseColumns a;
  Domain domain;
  Vector<> weights;
  Vector<> inverse_weights;  ///< zero where the weight is
  std::vector<size_t> unpenalised;
  /// A column enters at a λ in proportion to its reach, its norm over its weight. These span the
  /// columns that have both; they are zero if none has.
  double least_reach = 0;
  double most_reach = 0;
};

/// One signal on its way to the solution.
struct Signal {
  size_t slot = 0;  ///< its place in the tile
  Vector<> b;
  double energy = 0;  ///< ½‖b‖²
  double lambda = 0;

  Vector<> x;
  Vector<> residual;     ///< b − Ax
  Vector<> correlation;  ///< Aᵀ·residual

  size_t steps = 0;          ///< since it was loaded
  size_t steps_taken = 0;    ///< at this λ
  bool fixed_count = false;  ///< it runs for a set number of iterations, not to a tolerance
  double objective = 0;
  double gap = 0;
  double target_gap = 0;
  Status status = Status::unconverged;
};

/// Computes the residual from x.
void update_residual(const Problem& problem, Signal& signal);
/// Computes the correlations from the residuals, in one pass over A.
void update_correlations(const Problem& problem, std::span<Signal* const> signals);
/// Both of the above.
void refresh(const Problem& problem, Signal& signal);

/// The error that rounding leaves in the correlation with a unit column.
double rounding_error(const Problem& problem, const Signal& signal);

inline bool is_zero(const double* coefficient, size_t group) {
  return std::abs(coefficient[0]) + std::abs(coefficient[group - 1]) <= 0;
}

inline double modulus(const double* coefficient, size_t group) {
  return group == 1 ? std::abs(coefficient[0])
                    : std::sqrt(coefficient[0] * coefficient[0] + coefficient[1] * coefficient[1]);
}

/// How strongly a correlation draws a coefficient away from zero.
inline double pull(const double* correlation, Domain domain) {
  return domain == Domain::nonnegative ? *correlation : modulus(correlation, group_of(domain));
}

/// Where the coefficients start that pass a test. It takes no branch on the unpredictable result.
template <class Test>
std::vector<size_t> coefficients_where(size_t reals, size_t group, const Test& passes) {
  std::vector<size_t> found(reals);
  size_t count = 0;
  for (size_t j = 0; j < reals; j += group) {
    found[count] = j;
    count += static_cast<size_t>(passes(j));
  }
  found.resize(count);
  return found;
}

/// Where the nonzero coefficients start.
std::vector<size_t> support(std::span<const double> x, size_t group);

}  // namespace stela::lasso
