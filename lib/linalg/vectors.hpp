#pragma once

#include <span>

#include "linalg/domain.hpp"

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
  /// out = Σ weights[k]·terms[k], where the terms are as long as `out`.
  static void sum(In weights, std::span<const T* const> terms, Out out);
  /// out = x + step·(y − x)
  static void interpolate(In x, In y, T step, Out out);
  /// out = x ⊙ y
  static void multiply(In x, In y, Out out);
  /// out += x ⊙ y
  static void add_product(In x, In y, Out out);
  /// out = x / y, and 0 where y is.
  static void divide(In x, In y, Out out);
  /// The sum of the coefficients' moduli.
  static T l1_norm(In x, std::size_t group);
  /// out += weight·sgn(x), the gradient of weight·l1_norm(x).
  static void add_signs(T weight, In x, std::size_t group, Out out);
  /// The largest modulus of a coefficient.
  static T max_norm(In x, std::size_t group);
  /// For each real, the modulus of its coefficient.
  static void moduli(In x, std::size_t group, Out out);
  /// A level that exactly the `count` largest of x reach, and any that tie with them. The entries
  /// are above `least`, which is not negative, and more than `count`, which is not zero.
  static T level_of_largest(In x, std::size_t count, T least);
  /// For each entry, how many entries of x are larger. `out` is not x.
  static void count_larger(In x, Out out);

  /// Soft thresholding. `out` is not x.
  static void shrink(In x, T threshold, Domain domain, Out out);
  /// Hard support selection, given moduli(x): a coefficient becomes zero up to `threshold`, stays
  /// from the level `trusted` on, and else shrinks by the threshold.
  static void shrink_untrusted(In moduli, T threshold, T trusted, Out x);

  /// Three points, or three images of them, that span a plane.
  struct Triangle {
    In x;
    In y;
    In z;
  };
  /// A quadratic on that plane, along d = y − x and e = z − x. H is its Hessian.
  struct Quadratic {
    T d_slope;  ///< at x
    T e_slope;
    T dd;  ///< dᵀHd
    T de;
    T ed;
    T ee;
  };
  static Quadratic quadratic(const Triangle& points, const Triangle& gradients);
  /// out = x + d_step·(y − x) + e_step·(z − x)
  static void interpolate(const Triangle& points, T d_step, T e_step, Out out);
  /// (y − x)·z, which as two products would cancel where y is near x.
  static T difference_dot(In x, In y, In z);
};

}  // namespace stela
