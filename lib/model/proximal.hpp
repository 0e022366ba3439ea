#pragma once

#include <span>

#include "base/matrix.hpp"
#include "linalg/domain.hpp"

// SIMD kernels for the weighted ℓ₁ penalty. Vectors are padded as columns of a Matrix are, and a
// weight is repeated for each real of its coefficient.
namespace stela {

/// Soft thresholding: lowers each modulus of x by scale·weight, to no less than zero.
void soft_threshold(std::span<double> x, double scale, std::span<const double> weights,
                    Domain domain);

/// Σ weight·|x|.
double weighted_l1(std::span<const double> x, std::span<const double> weights, Domain domain);

/// Σ weight·(|x + step| − |x|), without the cancellation of subtracting two norms.
double penalty_change(std::span<const double> x, std::span<const double> step,
                      std::span<const double> weights, Domain domain);

struct Peak {
  double value = 0;
  size_t coefficient = 0;
};

/// The first coefficient with the largest weighted modulus. Outside the domain it counts as zero.
Peak weighted_peak(std::span<const double> x, std::span<const double> weights, Domain domain);

}  // namespace stela
