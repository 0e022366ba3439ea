#pragma once

#include <span>

namespace stela::bayes {

/// With hᵢ = sᵢ²·prior / (sᵢ²·prior + noise), the share of yᵢ that the estimate explains:
struct WienerSums {
  double explained = 0;    ///< Σ hᵢ
  double unexplained = 0;  ///< Σ (1 − hᵢ)
  double misfit = 0;       ///< Σ (1 − hᵢ)²·yᵢ²
};

/// Writes the posterior mean of z, of variance `prior`, given y = s ⊙ z + noise. All of s is
/// positive, and vectors are padded as columns of a Matrix are.
template <class T>
WienerSums wiener_filter(std::span<const T> y, std::span<const T> s, double prior, double noise,
                         std::span<T> mean);

}  // namespace stela::bayes
