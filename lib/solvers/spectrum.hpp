#pragma once

#include "linalg/dictionary.hpp"
#include "linalg/domain.hpp"
#include "linalg/vector.hpp"

namespace stela {

/// A dictionary with unit columns as U·diag(s)·Vᵀ, ready for tiles of signals. Sizes count reals.
template <class T>
struct Spectrum {
  Spectrum(const Svd& svd, size_t given_cols, Domain given_domain)
      : s(svd.values.size()), cols(given_cols), domain(given_domain) {
    if (svd.values.empty()) return;
    std::ranges::copy(svd.values, s.begin());
    v = PackedMatrix<T>(svd.v.view());
    v_transposed = PackedMatrix<T>(svd.v.view(), Transpose::yes);
  }

  Vector<T> s;
  PackedMatrix<T> v;
  PackedMatrix<T> v_transposed;
  size_t cols;
  Domain domain;
};

}  // namespace stela
