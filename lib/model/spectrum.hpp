#pragma once

#include <span>
#include <vector>

#include "base/matrix.hpp"

namespace stela {

/// Whether a product may err as a NarrowMatrix does, to be faster.
enum class Digits { all, few };

/// A = U·diag(values)·Vᵀ in the real embedding, cut at the numerical rank, as products with tiles.
/// The values descend, and for complex data each appears twice.
template <class T>
class Spectrum {
 public:
  explicit Spectrum(std::vector<double> values) : values_(std::move(values)) {}
  virtual ~Spectrum() = default;

  std::span<const double> values() const { return values_; }

  /// y = Uᵀb.
  virtual void project(View<const double> b, View<double> y) const = 0;
  /// out = V·z + weight·base, as Operator::apply().
  virtual void expand(View<const T> z, View<T> out, View<const T> base, T weight,
                      Digits digits) const = 0;
  /// z = Vᵀx.
  virtual void reduce(View<const T> x, View<T> z, Digits digits) const = 0;

 private:
  std::vector<double> values_;
};

}  // namespace stela
