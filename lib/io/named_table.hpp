#pragma once

#include <string>
#include <vector>

#include "io/reader.hpp"

namespace stela {

/// A text table with a header, as a regression problem.
struct NamedTable {
  Reader a;                          ///< the other columns of numbers
  Reader b;                          ///< the target
  std::vector<std::string> names;    ///< of the columns of A
  std::vector<std::string> skipped;  ///< the named columns that are an index, or text
};

/// Reads "-" or a path. Throws an Error that lists the columns unless exactly one is called
/// `target`, and one that names the line and the column of a missing value.
NamedTable read_named_table(const std::string& path, const std::string& target);
/// The same for its text, which messages call `name`.
NamedTable parse_named_table(std::string_view text, const std::string& name,
                             const std::string& target);

}  // namespace stela
