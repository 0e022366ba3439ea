#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "api/blocks.hpp"
#include "api/solve_input.hpp"
#include "io/spill.hpp"

namespace stela {

/// The option, if any, whose result only a bundle can hold.
std::string_view needs_bundle(const SolveJob& job);

/// Where `stela solve` puts its estimates, intercepts and probabilities. A bundle holds one array
/// after another, so the last two wait in a Spill.
class ResultFiles {
 public:
  /// `estimates` is the type of all the x̂. `probability` may be null.
  ResultFiles(const SolveJob& job, const SolveInput& input, const Layout& estimates, Output& output,
              Output* probability);

  bool is_bundle() const { return holds_bundle(format_); }
  Writer& writer() { return *writer_; }
  /// The names of the arrays so far that have a column for each signal.
  const std::vector<std::string>& arrays() const { return arrays_; }

  /// The blocks of one λ come between these two.
  void begin(const std::string& suffix);
  void append(const Block& block);
  void end(const std::string& suffix);

  void finish(const std::vector<Record>& stages);

 private:
  bool has_intercept_row() const { return job_.options.intercept && !is_bundle(); }
  void begin_signals(Writer& writer, Format format, const std::string& name, Layout layout) const;

  const SolveJob& job_;
  const SolveInput& input_;
  Layout estimates_;
  Layout probabilities_;
  Format format_;
  Format probability_format_;
  std::unique_ptr<Writer> writer_;
  std::unique_ptr<Writer> probability_writer_;
  std::optional<Spill> waiting_intercepts_;
  std::optional<Spill> waiting_probabilities_;
  std::vector<std::string> arrays_;
};

}  // namespace stela
