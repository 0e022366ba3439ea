#pragma once

#include <algorithm>
#include <span>

#include "base/matrix.hpp"

namespace stela {

/// One aligned, zero-padded column, which converts to the spans that the kernels take.
template <class T = double>
class Vector {
 public:
  Vector() = default;
  explicit Vector(size_t size) { reset(size); }

  /// Becomes `size` zeros.
  void reset(size_t size) { storage_.reset(size, 1); }
  void assign(std::span<const T> values) {
    reset(values.size());
    std::copy(values.begin(), values.end(), begin());
  }

  size_t size() const { return storage_.rows(); }
  T* begin() { return storage_.view().data; }
  T* end() { return begin() + size(); }
  const T* begin() const { return storage_.view().data; }
  const T* end() const { return begin() + size(); }
  T& operator[](size_t i) { return begin()[i]; }
  const T& operator[](size_t i) const { return begin()[i]; }

 private:
  Matrix<T> storage_;
};

/// Makes `square` at least size×size, keeping its entries. New entries are zero.
template <class T>
void make_room(Matrix<T>& square, size_t size) {
  if (size <= square.rows()) return;
  const size_t room = padded<T>(size + size / 4) | padded<T>(1);  // odd in cache lines
  Matrix<T> larger(room, room);
  copy(square.view(), larger.view());
  square = std::move(larger);
}

}  // namespace stela
