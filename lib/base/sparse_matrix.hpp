#pragma once

#include <cstdint>
#include <vector>

#include "base/array.hpp"

namespace stela {

/// A user's sparse matrix, in compressed columns. Within a column the rows ascend and none repeats.
struct SparseMatrix {
  Layout layout;                    ///< its precision is that of the file; `values` are float64
  std::vector<size_t> starts;       ///< of each column's entries, and then their number
  std::vector<std::uint32_t> rows;  ///< of each entry
  std::vector<double> values;       ///< layout.group() reals for each entry

  size_t nonzeros() const { return rows.size(); }
};

}  // namespace stela
