#pragma once

#include <span>

#include "linalg/domain.hpp"

// The two estimators that VAMP alternates. Vectors are padded as columns of a Matrix are, and
// variances are those of one real.
namespace stela {

/// A coefficient is zero, or with probability `rate` Gaussian; half-Gaussian if nonnegative.
struct SpikeAndSlab {
  double rate = 0;
  double variance = 0;
  Domain domain = Domain::real;
};

/// Sums of posterior expectations over the reals of x.
struct Moments {
  double nonzeros = 0;
  double energy = 0;
  double variance = 0;
  double size = 0;    ///< ‖mean‖²
  double change = 0;  ///< ‖mean − what it replaced‖²
};

/// Overwrites `mean` with the posterior mean of x, given r = x + Gaussian noise of variance
/// `noise`.
template <class T>
Moments denoise(std::span<const T> r, double noise, const SpikeAndSlab& prior, std::span<T> mean);

/// The log of the density of that r. Like every density here, it leaves out the powers of 2π.
template <class T>
double log_marginal(std::span<const T> r, double noise, const SpikeAndSlab& prior);

/// With hᵢ = sᵢ²·prior / (sᵢ²·prior + noise), the share of yᵢ that the estimate explains:
struct WienerSums {
  double explained = 0;    ///< Σ hᵢ
  double unexplained = 0;  ///< Σ (1 − hᵢ)
  double misfit = 0;       ///< Σ (1 − hᵢ)²·yᵢ²
};

/// Writes the posterior mean of z, of variance `prior`, given y = s ⊙ z + noise. All of s is
/// positive.
template <class T>
WienerSums wiener_filter(std::span<const T> y, std::span<const T> s, double prior, double noise,
                         std::span<T> mean);

}  // namespace stela
