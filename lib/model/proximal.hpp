#pragma once

#include <span>

#include "linalg/domain.hpp"
#include "linalg/vector.hpp"

// SIMD kernels for the weighted ℓ₁ penalty. Vectors are padded as columns of a Matrix are, and a
// weight is repeated for each real of its coefficient.
namespace stela {

/// Soft thresholding: lowers each modulus of x by scale·step·weight, to no less than zero.
void soft_threshold(std::span<double> x, double scale, std::span<const double> steps,
                    std::span<const double> weights, Domain domain);

/// Σ weight·|x|.
double weighted_l1(std::span<const double> x, std::span<const double> weights, size_t group);

/// Σ weight·(|x + step| − |x|), without the cancellation of subtracting two norms.
double weighted_l1_change(std::span<const double> x, std::span<const double> step,
                          std::span<const double> weights, size_t group);

/// For each row, the norm of its coefficient over all the columns. What is outside the domain
/// counts as zero.
Vector<> group_norms(View<const double> x, Domain domain);

/// All the entries, padding included, for the kernels that treat each alike.
template <class T>
std::span<T> flat(View<T> x) {
  return {x.data, x.stride * x.cols};
}
inline std::span<double> flat(Matrix<double>& x) { return flat(x.view()); }
inline std::span<const double> flat(const Matrix<double>& x) { return flat(x.view()); }

struct Peak {
  double value = 0;
  size_t coefficient = 0;
};

/// The first coefficient with the largest weighted modulus. Outside the domain it counts as zero.
Peak weighted_peak(std::span<const double> x, std::span<const double> weights, Domain domain);

}  // namespace stela
