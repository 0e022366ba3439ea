#pragma once

#include "engine/linear_map.hpp"
#include "engine/tape.hpp"

// What networks are written in. Each operator acts on every signal of a tile separately, and knows
// its own adjoint. Equation numbers are those of Hemsing, Schynol and Pesavento.
namespace stela {

Scalars operator+(const Scalars& a, const Scalars& b);
Scalars operator*(const Scalars& a, const Scalars& b);
Scalars operator*(const Scalars& a, double factor);
Scalars operator/(const Scalars& a, const Scalars& b);
Scalars log(const Scalars& a);
Scalars clip(const Scalars& a, double low, double high);

/// A weighted sum of tensors. It is computed when a Tensor is needed, in one pass over its terms.
struct Sum {
  struct Term {
    Scalars weight;
    Tensor x;
  };
  std::vector<Term> terms;

  Sum(const Tensor& x) : terms{{x.tape().scalars(1), x}} {}
  operator Tensor() const;
};
Sum operator+(Sum x, const Sum& y);
Sum operator-(Sum x, const Sum& y);
Sum operator*(const Scalars& weight, Sum x);
Sum operator-(Sum x);

/// x ⊙ factors, which is sparse if x is.
Tensor times(const Tensor& x, const Tensor& factors);

/// The sum of the moduli, kept above zero so that ratios and logarithms of it are finite. Here and
/// in select(), the modulus of a coefficient of a joint signal is the norm of its row.
Scalars l1_norm(const Tensor& x);
/// The root mean square of the moduli, kept above zero too.
Scalars rms(const Tensor& x);
/// The number of nonzero coefficients of a sparse x; its derivative is zero.
Scalars l0_norm(const Tensor& x);

/// An estimate with its images, which are affine in it and so follow it through a line search.
struct Point {
  Tensor x;
  Tensor gradient;  ///< Aᵀ(Ax − b)
  Tensor error;     ///< any other image; it may be absent
};

/// The points p + step·(through − p), for a step from `low` to `high`.
struct Line {
  Point through;
  double low;
  double high;
};

/// Moves to the least ‖Ax − b‖ on one line, and from there on another: Eq. (15) and (16). A step
/// is 0 if the cost is flat.
Point line_searches(const Point& from, Line first, const Line& second);

/// map·x + sign·base, where `base` may be absent.
Tensor apply(const Weights& map, const Tensor& x, const Tensor& base = {}, double sign = 1);
inline Tensor operator*(const Weights& map, const Tensor& x) { return apply(map, x); }

/// Soft thresholding of the moduli, Eq. (6).
Tensor shrink(const Tensor& z, const Scalars& threshold);
/// Soft thresholding that spares the `trusted` fraction of largest coefficients: Eq. (12), or
/// Eq. (13) and (14) under the tape's Smoothing.
Tensor select(const Tensor& z, const Scalars& threshold, const Scalars& trusted);

/// u/(1 + u/4) for u = |z|²/σ²: the energy of each coefficient, which saturates beyond 2σ.
Tensor activity(const Tensor& z, const Scalars& sigma);
/// c + √(c² + 1): near exp(c) for a small c, and inverted by −c as that is.
Tensor swell(const Tensor& c);

struct Gated {
  Tensor x;
  Scalars divergence;  ///< Σ ∂xᵢ/∂zᵢ at a gain of 1, counting a complex coefficient once
};
/// gain·z·h·(2 − h), where h rises from 0 to 1 as |z| passes `threshold` by `width`.
Gated gate(const Tensor& z, const Scalars& threshold, const Scalars& width, const Scalars& gain);

}  // namespace stela
