#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/array.hpp"
#include "model/dictionary.hpp"
#include "solvers/method.hpp"

namespace stela {

/// A way to find each signal's λ.
enum class LambdaSearch {
  cv,      ///< cross-validation over the measurements
  oracle,  ///< the least error against Batch::truth
};

/// Settings of the methods that need no training, named after the options of `stela solve`.
struct SolverOptions {
  /// λ comes from one of these four. A LASSO solver given none cross-validates.
  std::vector<double> lambda;        ///< in the user's units; several make a path
  std::vector<double> lambda_ratio;  ///< as fractions of each signal's λmax; several make a path
  std::optional<LambdaSearch> lambda_search;
  std::optional<double> noise;  ///< the standard deviation of one measurement's noise

  std::optional<size_t> iterations;  ///< exactly so many, in place of the next two
  std::optional<double> tol;         ///< the duality gap over ½‖b‖² at which to stop; 1e-6
  std::optional<size_t> max_iterations;

  bool nonneg = false;
  bool debias = false;             ///< refit by least squares on the support found
  Array weights;                   ///< of the penalty, one per column of A; zero is unpenalised
  std::optional<size_t> nonzeros;  ///< the atoms that OMP picks
  /// Of the arithmetic. The LASSO solvers certify in float64 either way.
  std::optional<Precision> precision;
  bool init = false;  ///< the caller will pass Batch::start
};

/// auto, lasso, vamp, omp, ista, fista, stela and n-stela.
std::vector<std::string> solver_names();

/// The solver to run when none is named: `lasso` if a λ is given, else `auto`.
std::string_view default_solver(const SolverOptions& options);

/// Throws a UsageError if the solver is unknown, or if an option is out of range, contradicts
/// another or would be ignored. It needs no data, so a tool can call it before reading any.
void check_solver_options(std::string_view name, const SolverOptions& options);

/// Checks the options and binds a solver to a dictionary. The options hold at most one λ.
std::unique_ptr<Method> make_solver(std::string_view name, const Dictionary& dictionary,
                                    const SolverOptions& options);

/// One λ of a path.
struct PathStage {
  double value = 0;  ///< its entry of SolverOptions::lambda or lambda_ratio
  std::unique_ptr<Method> method;
};

/// A solver for each λ of the options, largest λ first. For a warm-started path, run them in order
/// and pass each one's x_hat as the next one's Batch::start.
std::vector<PathStage> make_path(std::string_view name, const Dictionary& dictionary,
                                 const SolverOptions& options);

}  // namespace stela
