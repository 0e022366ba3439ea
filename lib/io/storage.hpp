#pragma once

#include <functional>
#include <memory>

#include "base/array.hpp"

namespace stela {

/// How a file holds a matrix.
struct Arrangement {
  /// The entries taken as column-major: the transpose of the matrix if that is `row_major`.
  Layout layout;
  bool row_major = false;
  bool one_dimensional = false;
};

/// What a format gives to a Reader: blocks of the entries, in the order of its Arrangement.
class Storage {
 public:
  explicit Storage(const Arrangement& arrangement) : arrangement_(arrangement) {}
  virtual ~Storage() = default;

  const Arrangement& arrangement() const { return arrangement_; }

  /// Comes before a series of reads, which are of whole columns or not. True if several threads
  /// may make them at once.
  virtual bool prepare(bool whole_columns) = 0;
  /// Fills `block` with the entries whose top left corner is given.
  virtual void read(size_t top, size_t left, const Array& block) = 0;
  /// How much to read at once. By default, what stays in the cache to be checked and transposed.
  virtual size_t strip_bytes() const { return 256 << 10; }
  /// All the entries, if prepare() has left them in memory.
  virtual Array loaded() const { return {}; }

 private:
  Arrangement arrangement_;
};

/// For formats that are read whole: calls `load` once, when an entry is first needed.
std::shared_ptr<Storage> loaded_storage(const Arrangement& arrangement,
                                        std::function<Array()> load);

/// Fills `into` with the rows of `from` that start at `top`.
void copy_rows(const Array& from, size_t top, const Array& into);

/// `layout` with another shape.
inline Layout reshaped(const Layout& layout, size_t rows, size_t cols) {
  return {rows, cols, layout.complex, layout.precision};
}

}  // namespace stela
