#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/shape.hpp"
#include "io/model.hpp"
#include "solvers/solvers.hpp"

namespace stela {

/// How to solve: with a trained network, or with a solver and its settings.
struct SolveOptions : SolverOptions {
  std::string method;  ///< if empty: the model's, else `lasso` if a λ is given, else `auto`
  std::optional<Model> model;

  std::string basis;             ///< in which the signal is sparse; empty for the signal itself
  std::optional<size_t> levels;  ///< of a wavelet basis
  Shape shape;                   ///< of the signals of a matrix, if they have several axes
  bool real = false;             ///< x is real, though A or b is complex
};

/// The method that these options select.
std::string method_name(const SolveOptions& options);

/// Whether they hold several λ.
bool is_path(const SolveOptions& options);

/// Whether they hand the method Batch::truth.
bool is_told_truth(const SolveOptions& options);

/// Throws a UsageError for options that the method would not honour. It needs no data.
void check_solve_options(const SolveOptions& options);

/// The method and the settings that were given; a model's training record follows as train_*.
Record to_record(const SolveOptions& options);

/// Signals in a group, when there are `count` in all. Throws an Error if they make no whole groups.
size_t group_size(size_t joint, size_t count);

/// What a method found for some signals.
struct Estimate {
  Array x_hat;
  Array intercept;    ///< one row; absent unless the options ask for it
  Array probability;  ///< likewise
  std::vector<Outcome> outcomes;
};

/// What happened to a set of signals.
struct Summary {
  size_t count = 0;
  size_t unconverged = 0;
  size_t unfamiliar = 0;  ///< a network left them a residual far above those seen in training
  size_t diverged = 0;    ///< their estimates are of no use
  size_t iterations = 0;  ///< in all
  size_t most_iterations = 0;
  double worst_gap = Outcome().gap;
  std::map<std::string_view, size_t> methods;  ///< how many signals each one solved
  std::map<std::string_view, size_t> causes;   ///< of those unconverged or diverged, where known

  void add(const Outcome& outcome);
};

/// Adds to a record of the settings the counts that can be summed over shards: `count`,
/// `unconverged`, `unfamiliar`, `diverged`, and under `auto` a `chose_METHOD` for each method that
/// it used.
void record_counts(const Summary& summary, Record& record);

/// The method that `auto` chose for the most signals, by such a record; else empty.
std::string chosen_method(const Record& record);

}  // namespace stela
