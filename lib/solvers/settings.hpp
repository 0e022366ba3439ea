#pragma once

#include <span>
#include <string_view>

#include "base/record.hpp"
#include "solvers/solver.hpp"

namespace stela {

/// A field of SolverOptions as users and records name it.
struct Setting {
  std::string_view flag;
  Option option;  ///< what a method must accept for it
  /// What a record holds of it; std::monostate if it was not given.
  Value (*value)(const SolverOptions&);

  bool given(const SolverOptions& options) const { return value(options) != Value(); }
  /// "--max-iterations" as "max_iterations".
  std::string field() const;
};

/// Those that only some methods take.
std::span<const Setting> settings();

/// The λ or the ratios in the options, in the order in which a path solves them: largest first.
std::vector<double> path_values(const SolverOptions& options);

}  // namespace stela
