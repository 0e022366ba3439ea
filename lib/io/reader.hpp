#pragma once

#include <memory>
#include <string>

#include "base/array.hpp"
#include "base/shape.hpp"

namespace stela {

class Storage;
struct OperatorSpec;
struct SparseMatrix;

/// A matrix in a file, read on demand. It is a handle that keeps its file open; use it from one
/// thread at a time. float16 reads as float32; integers and booleans read as float64.
///
/// An array of more than two axes has a column for each index of its last axis, which holds the
/// rest in C order.
class Reader {
 public:
  Reader() = default;
  Reader(std::string name, std::shared_ptr<Storage> storage);
  /// A matrix that is already in memory.
  Reader(std::string name, const Array& array);
  Reader(std::string name, SparseMatrix matrix);

  explicit operator bool() const { return storage_ != nullptr; }
  /// For messages: "b.csv", "run.npz:x_hat", "standard input".
  const std::string& name() const { return name_; }
  const Layout& layout() const { return layout_; }
  size_t rows() const { return layout_.rows; }
  size_t cols() const { return layout_.cols; }
  /// The axes of the array in the file. One of a single axis reads as one column.
  const Shape& shape() const { return shape_; }
  bool one_dimensional() const { return shape_.size() == 1; }
  /// Whether each column lies together in the file, which makes ranges of columns cheapest.
  bool contiguous() const;
  bool is_vector() const { return rows() == 1 || cols() == 1; }

  // These views read nothing.

  /// The same entries with rows and columns exchanged, not conjugated.
  Reader transposed() const;
  /// Lets NaN and infinity through. It must come before flattened() and signals().
  Reader unchecked() const;
  /// The same columns, which stand for an array of this shape.
  Reader shaped(Shape shape) const;
  /// The whole array as one column, in C order.
  Reader flattened() const;
  /// A column for each signal of that shape. The array must be one signal, or a batch along its
  /// last axis (or its first), of such signals or of flattened ones; else the result is absent.
  /// Axes of length 1 do not count. Its shape() is `signal`, followed by the batch's axis if any.
  Reader signals(const Shape& signal, bool batch_first) const;

  /// A range of columns, in memory proportional to the range; ascending ranges are fastest. Throws
  /// an Error naming the file and the position of a NaN or an infinity. The entries may be shared
  /// with the reader: do not write to them.
  Array read(size_t first, size_t count) const;
  Array read() const { return read(0, cols()); }
  /// Reads the last column, which throws an Error if the file has a checksum and that is wrong.
  void verify() const;

  bool is_sparse() const;
  /// Needs is_sparse(). It checks the entries as read() does.
  std::shared_ptr<const SparseMatrix> read_sparse() const;
  /// Null unless the file describes an operator, whose matrix read() works out.
  const OperatorSpec* spec() const;

 private:
  /// Each run of `count` columns, end to end, as one.
  Reader stacked(size_t count) const;

  std::string name_;
  std::shared_ptr<Storage> storage_;
  Layout layout_;
  Shape shape_;
  bool transposed_ = false;
  bool checked_ = true;
};

/// How many columns of this layout make a block worth reading or writing at once: a few megabytes.
size_t block_columns(const Layout& layout);

}  // namespace stela
