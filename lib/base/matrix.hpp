#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>

#include "base/memory.hpp"

namespace stela {

using std::size_t;

constexpr size_t divide_up(size_t count, size_t unit) { return (count + unit - 1) / unit; }

/// `count` rounded up to whole SIMD vectors of T.
template <class T>
constexpr size_t padded(size_t count) {
  constexpr size_t lanes = kAlignment / sizeof(T);
  return divide_up(count, lanes) * lanes;
}

/// A column-major matrix of reals that something else owns.
template <class T>
struct View {
  T* data = nullptr;
  size_t rows = 0;
  size_t cols = 0;
  size_t stride = 0;

  T& operator()(size_t row, size_t col) const { return data[col * stride + row]; }
  std::span<T> column(size_t col) const { return {data + col * stride, rows}; }
  View columns(size_t first, size_t count) const {
    return {data + first * stride, rows, count, stride};
  }
  operator View<const T>() const { return {data, rows, cols, stride}; }
};

/// A read-only view as a parameter that takes no part in template deduction.
template <class T>
using ConstView = std::type_identity_t<View<const T>>;

/// Copies the rows and columns of `from`, converting the precision.
template <class From, class To>
void copy(View<From> from, View<To> to) {
  for (size_t col = 0; col < from.cols; ++col) {
    std::copy_n(from.column(col).data(), from.rows, to.column(col).data());
  }
}

/// Working storage for the SIMD kernels: each column is aligned and padded with zeros to whole
/// vectors. Kernels read and write the padding, so they need no remainder loops.
template <class T>
class Matrix {
 public:
  Matrix() = default;
  Matrix(size_t rows, size_t cols) { reset(rows, cols); }
  template <class From>
  explicit Matrix(View<From> from) : Matrix(from.rows, from.cols) {
    copy(from, view_);
  }

  /// Becomes a matrix of zeros, keeping its storage if that is large enough.
  void reset(size_t rows, size_t cols) {
    reshape(rows, cols);
    std::fill_n(view_.data, view_.stride * cols, T{});
  }

  /// As reset(), but leaves the entries and the padding for a kernel to write.
  void reshape(size_t rows, size_t cols) {
    const size_t size = padded<T>(rows) * cols;
    if (!storage_ || size > capacity_) {
      require_memory(static_cast<double>(rows) * static_cast<double>(cols) * sizeof(T),
                     "a working matrix");
      storage_ = allocate(size * sizeof(T));
      capacity_ = size;
    }
    view_ = {reinterpret_cast<T*>(storage_.get()), rows, cols, padded<T>(rows)};
  }

  size_t rows() const { return view_.rows; }
  size_t cols() const { return view_.cols; }
  View<T> view() { return view_; }
  View<const T> view() const { return view_; }
  operator View<T>() { return view_; }
  operator View<const T>() const { return view_; }
  T& operator()(size_t row, size_t col) { return view_(row, col); }
  T operator()(size_t row, size_t col) const { return view_(row, col); }
  std::span<T> column(size_t col) { return view_.column(col); }
  std::span<const T> column(size_t col) const { return view_.column(col); }

 private:
  std::unique_ptr<std::byte, FreeMemory> storage_;
  size_t capacity_ = 0;
  View<T> view_;
};

}  // namespace stela
