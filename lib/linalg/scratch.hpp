#pragma once

#include <span>
#include <vector>

#include "base/matrix.hpp"

namespace stela {

/// A padded column of uninitialised entries, lent by the calling thread. Fresh pages would cost a
/// fast transform more than its arithmetic.
template <class T>
class Scratch {
 public:
  explicit Scratch(size_t size) {
    if (!spare().empty()) {
      storage_ = std::move(spare().back());
      spare().pop_back();
    }
    storage_.reshape(size, 1);
    std::fill(end(), begin() + padded<T>(size), T{});
  }
  ~Scratch() { spare().push_back(std::move(storage_)); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  T* begin() const { return view().data; }
  T* end() const { return begin() + storage_.rows(); }
  View<T> view() const { return storage_.view(); }

 private:
  static std::vector<Matrix<T>>& spare() {
    thread_local std::vector<Matrix<T>> matrices;
    return matrices;
  }

  mutable Matrix<T> storage_;
};

}  // namespace stela
