#pragma once

#include <array>
#include <span>
#include <vector>

#include "base/matrix.hpp"

// Products over lists of columns that lie anywhere in memory, unaligned and unpadded. They need no
// packed copy of the matrix, which would cost a sparse solver more than it solves with.
namespace stela {

using ColumnList = std::span<const double* const>;

template <class T>
std::vector<T*> column_list(View<T> matrix) {
  std::vector<T*> list(matrix.cols);
  for (size_t col = 0; col < matrix.cols; ++col) list[col] = matrix.column(col).data();
  return list;
}

/// out[j][i] = left[i]·right[j]. The bits of a product depend on its two columns alone, and not on
/// their order, the lists or the threads. `right` should be the shorter list.
void inner_products(ColumnList left, ColumnList right, std::size_t length,
                    std::span<double* const> out);

/// out = Σ factors[i]·columns[i].
void linear_combination(ColumnList columns, std::span<const double> factors, std::span<double> out);

/// out[k] = Σ factors[4i + k]·columns[i], which reads the columns only once.
void four_combinations(ColumnList columns, std::span<const double> factors, size_t length,
                       const std::array<double*, 4>& out);

}  // namespace stela
