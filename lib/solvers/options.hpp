#pragma once

#include <optional>
#include <vector>

#include "base/array.hpp"

namespace stela {

/// A way to find each signal's λ.
enum class LambdaSearch {
  cv,      ///< cross-validation over the measurements
  oracle,  ///< the least error against Batch::truth
};

/// As SolverOptions::joint, ties all the signals of a file or a call. No method sees it.
inline constexpr size_t kJointAll = -1;

/// Settings of the methods that need no training, named after the options of `stela solve`.
struct SolverOptions {
  /// λ comes from one of these four. A LASSO solver given none cross-validates.
  std::vector<double> lambda;        ///< in the user's units; several make a path
  std::vector<double> lambda_ratio;  ///< as fractions of each signal's λmax; several make a path
  std::optional<LambdaSearch> lambda_search;
  std::optional<double> noise;  ///< the standard deviation of one measurement's noise
  bool noise_oracle = false;    ///< as `noise`, with each signal's own, from Batch::truth

  std::optional<size_t> iterations;  ///< exactly so many, in place of the next two
  std::optional<double> tol;         ///< the duality gap over ½‖b‖² at which to stop; 1e-6
  std::optional<size_t> max_iterations;

  bool nonneg = false;
  bool debias = false;             ///< refit by least squares on the support found
  Array weights;                   ///< of the penalty, one per column of A; zero is unpenalised
  std::optional<size_t> nonzeros;  ///< the atoms that OMP picks
  bool nonzeros_oracle = false;    ///< as many as Batch::truth has
  /// Of the arithmetic. The LASSO solvers certify in float64 either way.
  std::optional<Precision> precision;

  size_t joint = 1;      ///< so many consecutive signals share a support
  bool simplex = false;  ///< x ≥ 0 and Σx = 1
  Array lower;           ///< a bound on x: one number, or one for each column of A
  Array upper;
  std::optional<double> ridge;  ///< adds ½·ridge·‖x‖² to the objective
  Array ridge_weights;          ///< makes that ½·ridge·Σrⱼ|xⱼ|²; `standardize` sets them
  bool standardize = false;     ///< penalise as if the columns had unit variance
  bool intercept = false;       ///< fit an offset too; a method sees the centred problem
  std::optional<double> prune;  ///< zero the entries of lower probability, and refit the rest

  bool probability = false;  ///< the caller will pass Batch::probability
  bool init = false;         ///< the caller will pass Batch::start
};

}  // namespace stela
