#pragma once

#include <vector>

#include "base/array.hpp"

// Dense linear algebra on float64 arrays, real or complex, through Armadillo. BLAS runs on one
// thread, and large products are split into fixed blocks, so the thread count changes no result.
namespace stela {

/// The real matrix that acts on interleaved complex vectors as the float64 array `a` does; for
/// `group` 1, `a` itself.
Matrix<double> embed(const Array& a, size_t group);

/// a·b. Both are real or both complex.
Array product(const Array& a, const Array& b);
/// The conjugate transpose.
Array adjoint_of(const Array& a);
/// a·diag(factors).
Array scale_columns(const Array& a, std::span<const double> factors);
/// The largest modulus off the diagonal of aᴴ·b, which must be Hermitian and is never stored.
double largest_off_diagonal(const Array& a, const Array& b);
/// ‖a‖₂.
double largest_singular_value(const Array& a);

struct Factors {
  Array u;
  std::vector<double> values;
  Array v;
};

/// a = u·diag(values)·vᴴ, without the singular values below `cutoff` times the largest.
Factors singular_factors(const Array& a, double cutoff);
Array pseudoinverse(const Array& a, double cutoff);

}  // namespace stela
