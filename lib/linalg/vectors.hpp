#pragma once

#include <span>

namespace stela {

/// SIMD kernels on one signal. Every span is a column of a Matrix<T>: aligned, and followed by
/// zeros up to a whole vector. An output may be one of the inputs. `group` is the number of reals
/// in a coefficient: 1, or 2 for complex data.
template <class T>
struct Vectors {
  using In = std::span<const T>;
  using Out = std::span<T>;

  static T dot(In x, In y);
  /// out = a·x + b·y
  static void combine(T a, In x, T b, In y, Out out);
  /// out = x ⊙ y
  static void multiply(In x, In y, Out out);
  /// The sum of the coefficients' moduli.
  static T l1_norm(In x, std::size_t group);
  /// The largest modulus of a coefficient.
  static T max_norm(In x, std::size_t group);
};

}  // namespace stela
