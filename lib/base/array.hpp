#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "base/matrix.hpp"

namespace stela {

enum class Precision { f32, f64 };

/// The shape and element type of a user's matrix.
struct Layout {
  size_t rows = 0;
  size_t cols = 0;
  bool complex = false;
  Precision precision = Precision::f64;

  /// Reals in one entry. A complex entry is its real part followed by its imaginary part.
  size_t group() const { return complex ? 2 : 1; }
  size_t column_bytes() const { return rows * group() * (precision == Precision::f32 ? 4 : 8); }
  size_t bytes() const { return cols * column_bytes(); }
  std::string shape() const;  ///< "250×500"
  std::string type() const;   ///< NumPy's name, such as "complex64"
  bool operator==(const Layout&) const = default;
};

/// A user's matrix: contiguous, column-major, its type known at run time. It is a handle, as in
/// NumPy: copies and column ranges share the entries.
class Array {
 public:
  Array() = default;
  /// Uninitialised entries. Throws an Error if they would not fit in memory.
  explicit Array(const Layout& layout);
  /// Entries that `storage` keeps alive.
  Array(const Layout& layout, std::shared_ptr<std::byte> storage);
  /// Entries that the caller keeps alive.
  static Array borrow(const Layout& layout, const void* entries);
  static Array zeros(const Layout& layout);

  explicit operator bool() const { return storage_ != nullptr; }
  const Layout& layout() const { return layout_; }
  size_t rows() const { return layout_.rows; }
  size_t cols() const { return layout_.cols; }
  bool complex() const { return layout_.complex; }
  Precision precision() const { return layout_.precision; }
  std::byte* data() const { return storage_.get(); }

  /// A range of columns. Any range of an absent array is absent.
  Array columns(size_t first, size_t count) const;

  /// A copy of these columns.
  Array pick(std::span<const size_t> indices) const;

  /// The entries as (group·rows)×cols reals with no padding. T must match the precision.
  template <class T>
  View<T> reals() const {
    const size_t height = layout_.rows * layout_.group();
    return {reinterpret_cast<T*>(data()), height, layout_.cols, height};
  }

  /// Calls `action` with reals<float>() or reals<double>().
  template <class Action>
  decltype(auto) visit(Action&& action) const {
    return precision() == Precision::f32 ? action(reals<float>()) : action(reals<double>());
  }

  /// This array if it has that type, else a converted copy. Never drops an imaginary part.
  Array as(Precision precision, bool complex) const;
  Array clone() const;
  /// A transposed copy, not conjugated.
  Array transposed() const;

 private:
  Layout layout_;
  std::shared_ptr<std::byte> storage_;
};

}  // namespace stela
