#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "model/operator.hpp"
#include "solvers/method.hpp"
#include "solvers/options.hpp"

namespace stela {

/// The options of `stela solve` that some solvers take and others do not.
enum class Option {
  lambda,
  lambda_ratio,
  noise,
  iterations,
  tol,
  max_iterations,
  nonneg,
  debias,
  weights,
  nonzeros,
  single_precision,
  init,
  joint,
  simplex,
  bounds,
  ridge,
  standardize,
  probability,
};

/// What a solver states about itself. Refusals, --help and the manual's table come from it.
struct SolverEntry {
  std::string_view name;
  Offer needs = Offer::products;
  std::vector<Option> accepts;
  /// Throws a UsageError for accepted options that contradict each other. May be null.
  void (*check)(const SolverOptions&) = nullptr;
  /// The options have been checked, and hold at most one λ.
  std::function<std::unique_ptr<Method>(const Operator&, const SolverOptions&)> make;
};

}  // namespace stela
