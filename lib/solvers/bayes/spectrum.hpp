#pragma once

#include "linalg/dense.hpp"
#include "linalg/domain.hpp"
#include "linalg/vector.hpp"
#include "model/dictionary.hpp"

namespace stela {

/// A dictionary with unit columns as U·diag(s)·Vᵀ, ready for tiles of signals. Sizes count reals.
template <class T>
struct PackedSvd {
  PackedSvd(const Svd& svd, size_t given_cols, Domain given_domain)
      : s(svd.values.size()), cols(given_cols), domain(given_domain) {
    if (svd.values.empty()) return;
    std::ranges::copy(svd.values, s.begin());
    v = DenseMatrix<T>(svd.v.view());
    v_transposed = DenseMatrix<T>(svd.v.view(), Transpose::yes);
  }

  Vector<T> s;
  DenseMatrix<T> v;
  DenseMatrix<T> v_transposed;
  size_t cols;
  Domain domain;
};

}  // namespace stela
