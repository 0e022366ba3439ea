#pragma once

#include <string>
#include <vector>

#include "base/record.hpp"
#include "io/input.hpp"
#include "io/table.hpp"

namespace stela {

struct Description {
  Record file;               ///< its name, format and provenance
  std::vector<Record> rows;  ///< one for each array, or for each layer of a model
  /// Whether a dictionary was too large for its coherence and condition to be found unasked.
  bool abridged = false;
};

/// A and a matrix that is alone in its input are described as dictionaries: if that takes no more
/// than a few seconds, or with `at_any_cost`.
Description describe(const Input& input, bool at_any_cost);

/// Text gives the file's fields once; JSON and CSV repeat them on each row.
void write_description(const Description& description, Output& output, TableFormat format);

}  // namespace stela
