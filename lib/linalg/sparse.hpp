#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "base/matrix.hpp"

namespace stela {

/// For each signal of a tile, a list of some of its entries.
template <class T>
class SparseColumns {
 public:
  using Index = std::uint32_t;

  /// Becomes `cols` empty lists, each with room for `rows` entries.
  void reshape(size_t rows, size_t cols);

  /// Lists the coefficients of the padded column x whose modulus exceeds `cut`.
  void gather(size_t col, std::span<const T> x, T cut = 0, size_t group = 1);

  /// Asks for the first `count` places of a list, if there is one, to be brought to the cache.
  void fetch(size_t col, size_t count) const;

  size_t cols() const { return counts_.size(); }
  /// Of all the lists together.
  size_t size() const { return std::reduce(counts_.begin(), counts_.end()); }
  std::span<const Index> indices(size_t col) const {
    return indices_.column(col).first(counts_[col]);
  }
  /// Padded like a column of a Matrix.
  std::span<const T> values(size_t col) const { return values_.column(col).first(counts_[col]); }
  std::span<T> values(size_t col) { return values_.column(col).first(counts_[col]); }

 private:
  std::vector<size_t> counts_;
  Matrix<Index> indices_;
  Matrix<T> values_;
};

/// The choice between a sparse and a dense product: the nonzeros of `in` if they are less than the
/// share `break_even` of it, else null. Unless `listed` already, they are in the thread's storage.
template <class T>
const SparseColumns<T>* worth_listing(View<const T> in, const SparseColumns<T>* listed,
                                      double break_even) {
  const double most = break_even * static_cast<double>(in.rows);
  if (listed) return listed->size() < most * in.cols ? listed : nullptr;
  if (in.rows - std::ranges::count(in.column(in.cols / 2), T{}) >= most) return nullptr;
  thread_local SparseColumns<T> entries;
  entries.reshape(in.rows, in.cols);
  for (size_t col = 0; col < in.cols; ++col) entries.gather(col, in.column(col));
  return &entries;
}

}  // namespace stela
