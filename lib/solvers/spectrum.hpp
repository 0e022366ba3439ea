#pragma once

#include "linalg/domain.hpp"
#include "linalg/vector.hpp"
#include "linalg/vectors.hpp"

namespace stela {

/// What EM-VAMP knows of a dictionary with unit columns, A = U·diag(s)·Vᵀ. Sizes count reals.
template <class T>
struct Spectrum {
  Vector<T> s;
  size_t cols = 0;
  Domain domain = Domain::real;

  /// Turns z = Vᵀx into Uᵀ(b − Ax), given y = Uᵀb.
  void to_residual(std::span<T> z, std::span<const T> y) const {
    Vectors<T>::multiply(s, z, z);
    Vectors<T>::combine(1, y, -1, z, z);
  }
};

}  // namespace stela
