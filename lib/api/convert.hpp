#pragma once

#include <string>
#include <vector>

namespace stela {

struct ConvertOptions {
  /// A file, or the shards of a run; then any number of NAME=FILE to put in the bundle.
  std::vector<std::string> arguments;
  std::string output;  ///< empty for standard output
  std::string to;      ///< the format, where the output's name does not give it
  bool transpose = false;
  bool signals_in_rows = false;  ///< applies to b=, x= and x_hat=
};

/// Converts, extracts, assembles or joins. Returns the arrays that the output's format cannot
/// hold, which were left out.
std::vector<std::string> convert(const ConvertOptions& options);

}  // namespace stela
