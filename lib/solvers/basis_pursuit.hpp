#pragma once

#include <cmath>

#include "linalg/posterior.hpp"
#include "solvers/spectrum.hpp"

namespace stela {

/// One signal's way towards min ‖x‖₁ subject to Ax = b, by relaxed Douglas-Rachford splitting
/// (Eckstein and Bertsekas, 1992). Its iteration has the two halves of VampEstimate's.
template <class T>
class BasisPursuit {
 public:
  /// y = Uᵀb, which must outlive the iterations.
  void start(const Spectrum<T>& spectrum, std::span<const T> y) {
    spectrum_ = &spectrum;
    y_ = y;
    threshold_ = 0;
    for (Vector<T>* vector : {&x_, &z_, &reflection_}) vector->reset(spectrum.cols);
  }

  /// Given Vᵀr₂, which it overwrites, it writes Vᵀ times the step from r₂ to Ax = b.
  void fit_measurements(std::span<T> z, std::span<T> out) {
    spectrum_->to_residual(z, y_);
    wiener_filter<T>(z, spectrum_->s, 1, kRidge, out);
    if (threshold_ == 0)
      threshold_ = kThreshold * std::sqrt(V::dot(out, out) / static_cast<T>(out.size()));
  }

  /// Given the point that this step reached, which it overwrites.
  void apply_prior(std::span<T> projection) {
    V::combine(1, projection, -1, x_, projection);
    V::combine(1, z_, kRelaxation, projection, z_);
    V::shrink(z_, threshold_, spectrum_->domain, x_);
    V::combine(2, x_, -1, z_, reflection_);
  }

  const Vector<T>& x() const { return x_; }
  const Vector<T>& r2() const { return reflection_; }

 private:
  using V = Vectors<T>;
  static constexpr double kRidge = 1e-5;  // keeps the noise in weak directions from swamping x
  static constexpr T kThreshold = 1.3;    // over ‖A†b‖/√rank
  static constexpr T kRelaxation = 1.5;

  const Spectrum<T>* spectrum_ = nullptr;
  std::span<const T> y_;
  T threshold_ = 0;
  Vector<T> x_;
  Vector<T> z_;
  Vector<T> reflection_;
};

}  // namespace stela
