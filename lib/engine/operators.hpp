#pragma once

#include "engine/linear_map.hpp"
#include "engine/tape.hpp"

// What networks are written in. Each operator acts on every signal of a tile separately, and knows
// its own adjoint. Equation numbers are those of Hemsing, Schynol and Pesavento.
namespace stela {

Scalars operator*(const Scalars& a, const Scalars& b);
Scalars operator*(const Scalars& a, double factor);
Scalars operator/(const Scalars& a, const Scalars& b);
Scalars log(const Scalars& a);
Scalars clip(const Scalars& a, double low, double high);

Tensor operator+(const Tensor& x, const Tensor& y);
Tensor operator-(const Tensor& x, const Tensor& y);
Tensor operator*(const Scalars& weight, const Tensor& x);
Tensor operator-(const Tensor& x);
/// x + step·(y − x)
Tensor interpolate(const Tensor& x, const Tensor& y, const Scalars& step);

/// The sum of the moduli, kept above zero so that ratios and logarithms of it are finite.
Scalars l1_norm(const Tensor& x);
/// The number of nonzero coefficients; its derivative is zero.
Scalars l0_norm(const Tensor& x);

/// The step in [low, high] from x towards y that minimises ½‖Ax − b‖², given the gradient
/// Aᵀ(Ax − b) at both: Eq. (15) and (16). It is 0 if the cost is flat.
Scalars exact_step(const Tensor& x, const Tensor& gradient_x, const Tensor& y,
                   const Tensor& gradient_y, double low, double high);

/// map·x + sign·base, where `base` may be absent.
Tensor apply(const Weights& map, const Tensor& x, const Tensor& base = {}, double sign = 1);
inline Tensor operator*(const Weights& map, const Tensor& x) { return apply(map, x); }

/// Soft thresholding of the moduli, Eq. (6).
Tensor shrink(const Tensor& z, const Scalars& threshold);
/// Soft thresholding that spares the `trusted` fraction of largest coefficients: Eq. (12), or
/// Eq. (13) and (14) under the tape's Smoothing.
Tensor select(const Tensor& z, const Scalars& threshold, const Scalars& trusted);

}  // namespace stela
