#pragma once

#include "api/solve_job.hpp"
#include "io/input.hpp"
#include "io/writer.hpp"

namespace stela {

/// In a result, the weights that were given, from which `eval` finds the objective.
inline constexpr std::string_view kPenaltyWeights = "penalty_weights";

/// Reads the job's model, weights and bounds into its options, and checks those.
void load_solve_options(SolveJob& job);

/// The open files of a job, checked against each other.
struct SolveInput {
  SolveInput(const SolveJob& job, const Listener& listener);

  /// Starts a result bundle with what came in: A, b, x and any other arrays of an input bundle,
  /// but for an earlier result. Returns the names of those that the format cannot hold.
  std::vector<std::string> pass_on(Writer& writer) const;
  /// Throws an Error if a file of which a shard reads only a part is damaged.
  void verify() const;

  Input source;
  bool bundle = false;
  std::vector<Record> stages;
  std::vector<std::string> names;  ///< of the columns of A, if it is a named table

  Reader a;
  Reader b;
  Reader truth;  ///< a bundle's x is opened only if the job uses it
  Reader start;
  Shape signal;
  bool complex = false;
  bool batch_axis = true;  ///< false for a lone b without one, whose result has none either

  /// The signals to solve.
  size_t first = 0;
  size_t count = 0;
  size_t joint = 1;  ///< signals in a group

 private:
  void open_table(const Listener& listener);
  void open_problem();
  void open_references();
  size_t implied_joint() const;
  bool replaces(const std::string& member) const;

  const SolveJob& job_;
};

}  // namespace stela
