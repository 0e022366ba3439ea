#pragma once

#include <string>
#include <vector>

#include "api/listener.hpp"
#include "metrics/signal_scores.hpp"

namespace stela {

/// The options of `stela eval`. Files are named as open_input takes them, or empty.
struct EvalJob {
  std::vector<std::string> results;
  std::string truth;
  std::string dictionary;
  std::string measurements;
  std::string target;  ///< the column of `dictionary` that is b, if that is a named table
  bool signals_in_rows = false;

  ScoreOptions options;
  bool trace = false;
  std::string label;

  std::string output = "-";
  std::string format;
};

/// Writes a table with a row for each result, each λ of a path, or each step of a trace.
void evaluate_files(const EvalJob& job, const Listener& listener = {});

}  // namespace stela
