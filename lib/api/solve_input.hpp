#pragma once

#include "api/solve_job.hpp"
#include "io/input.hpp"
#include "io/writer.hpp"

namespace stela {

/// Reads the job's model and weights into its options, and checks those.
void load_solve_options(SolveJob& job);

/// The open files of a job, checked against each other.
struct SolveInput {
  explicit SolveInput(const SolveJob& job);

  /// Starts a result bundle with what came in: A, b, x and any other arrays of an input bundle,
  /// but for an earlier result. Returns the names of those that the format cannot hold.
  std::vector<std::string> pass_on(Writer& writer) const;

  Input source;
  bool bundle = false;
  std::vector<Record> stages;

  Reader a;
  Reader b;
  Reader truth;  ///< a bundle's x is opened only if the job uses it
  Reader start;
  bool complex = false;
  bool one_dimensional = false;  ///< a 1-D b, whose result is 1-D too

  /// The signals to solve.
  size_t first = 0;
  size_t count = 0;
  size_t joint = 1;  ///< signals in a group

 private:
  bool replaces(const std::string& member) const;

  bool own_dictionary_ = false;
  bool own_truth_ = false;
  bool sharded_ = false;
};

}  // namespace stela
