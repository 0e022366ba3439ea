#pragma once

#include <memory>
#include <string>

#include "base/array.hpp"

namespace stela {

class Storage;

/// A matrix in a file, read on demand. It is a handle that keeps its file open; use it from one
/// thread at a time. float16 reads as float32; integers and booleans read as float64.
class Reader {
 public:
  Reader() = default;
  Reader(std::string name, std::shared_ptr<Storage> storage);
  /// A matrix that is already in memory.
  Reader(std::string name, const Array& array);

  explicit operator bool() const { return storage_ != nullptr; }
  /// For messages: "b.csv", "run.npz:x_hat", "standard input".
  const std::string& name() const { return name_; }
  const Layout& layout() const { return layout_; }
  size_t rows() const { return layout_.rows; }
  size_t cols() const { return layout_.cols; }
  /// Whether the file holds a 1-D array, which reads as one column.
  bool one_dimensional() const;
  /// Whether each column lies together in the file, which makes ranges of columns cheapest.
  bool contiguous() const;
  bool is_vector() const { return rows() == 1 || cols() == 1; }

  /// The same entries with rows and columns exchanged, not conjugated. Reads nothing.
  Reader transposed() const;
  /// A reader that lets NaN and infinity through.
  Reader unchecked() const;

  /// A range of columns, in memory proportional to the range; ascending ranges are fastest. Throws
  /// an Error naming the file and the position of a NaN or an infinity. The entries may be shared
  /// with the reader: do not write to them.
  Array read(size_t first, size_t count) const;
  Array read() const { return read(0, cols()); }

 private:
  std::string name_;
  std::shared_ptr<Storage> storage_;
  Layout layout_;
  bool transposed_ = false;
  bool checked_ = true;
};

/// How many columns of this layout make a block worth reading or writing at once: a few megabytes.
size_t block_columns(const Layout& layout);

}  // namespace stela
