#pragma once

#include <functional>
#include <memory>

#include "io/reader.hpp"

namespace stela {

/// What a format gives to a Reader: blocks of the entries, in the order that the file has them.
class Storage {
 public:
  /// `stored` takes the entries as column-major: it is the transpose if the file is `row_major`.
  explicit Storage(const Layout& stored, bool row_major = false)
      : stored_(stored), row_major_(row_major) {}
  virtual ~Storage() = default;

  const Layout& stored() const { return stored_; }
  bool row_major() const { return row_major_; }

  /// Comes before a series of reads, which are of whole columns or not. True if several threads
  /// may make them at once.
  virtual bool prepare(bool /*whole_columns*/) { return false; }
  /// Whole columns, from a storage that has them or makes them at once; else absent.
  virtual Array columns(size_t /*first*/, size_t /*count*/) { return {}; }
  /// Fills `block` with the entries whose top left corner is given. By default, from columns().
  virtual void read(size_t top, size_t left, const Array& block);
  /// How much to read at once. By default, what stays in the cache to be checked and transposed.
  virtual size_t strip_bytes() const { return 256 << 10; }

  virtual const OperatorSpec* spec() const { return nullptr; }

 private:
  Layout stored_;
  bool row_major_;
};

/// For formats that are read whole: calls `load` once, when an entry is first needed.
std::shared_ptr<Storage> loaded_storage(const Layout& stored, std::function<Array()> load);
/// The matrix whose rows are the columns of `rows`.
Reader row_major_reader(std::string name, const Array& rows);
/// For columns that are made from others: `make(first, count)`.
std::shared_ptr<Storage> derived_storage(const Layout& layout,
                                         std::function<Array(size_t, size_t)> make);

/// The array of this shape whose columns `flat` reads, each in Fortran order.
Reader from_fortran_order(const Reader& flat, const Shape& shape);

/// `layout` with another shape.
inline Layout reshaped(const Layout& layout, size_t rows, size_t cols) {
  return {rows, cols, layout.complex, layout.precision};
}
/// `layout` as the matrix that a Reader makes of an array of this shape.
Layout reshaped(const Layout& layout, const Shape& shape);
/// The same entries, shared, in columns of another length.
Array reshaped(const Array& array, size_t rows, size_t cols);

}  // namespace stela
