#pragma once

#include <optional>
#include <string>

#include "api/listener.hpp"
#include "api/methods.hpp"

namespace stela {

/// Part `index` (from 0) of `count` contiguous, near-equal parts of the signals.
struct Shard {
  size_t index = 0;
  size_t count = 1;
};

/// The options of `stela solve`. Files are named as open_input takes them, or empty.
struct SolveJob {
  std::string input = "-";
  std::string dictionary;
  std::string target;  ///< the column of a named table that is b
  std::string truth;
  std::string model;
  std::string weights;
  std::string start;
  std::string lower;  ///< a number or a file
  std::string upper;
  bool signals_in_rows = false;
  std::optional<Shard> shard;

  SolveOptions options;  ///< its model, arrays and init come from the files above
  /// In place of options.joint. If absent, it is that of the model's training or of the bundle.
  std::optional<size_t> joint;
  bool trace = false;
  std::string label;

  std::string output = "-";
  std::string format;
  std::string report;
  std::string probability;
};

/// Streams the measurements through the method and writes the result. For a path, the summary
/// counts each signal once for each λ.
Summary solve_files(SolveJob job, const Listener& listener = {});

}  // namespace stela
