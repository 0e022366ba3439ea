#pragma once

#include "base/array.hpp"

// Dense algebra on real float32 arrays, at twice the speed of factor.hpp. Products are split into
// fixed blocks, so the thread count changes no result.
namespace stela {

/// a·b. If that is known to be `symmetric`, half of it is computed.
Array single_product(const Array& a, const Array& b, bool symmetric);

/// Aᵀ(AAᵀ + εI)⁻¹. Absent if A is tall, or if float32 would leave that fewer than four digits.
Array single_inverse(const Array& a, double epsilon);

/// The largest modulus off the diagonal of aᵀ·a, which is never stored.
double single_coherence(const Array& a);

}  // namespace stela
