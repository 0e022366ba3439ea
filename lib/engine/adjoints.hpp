#pragma once

#include "engine/tape.hpp"
#include "linalg/vectors.hpp"

// What the operators' own files share.
namespace stela {

template <class T>
std::span<T> column(const Tensor& x, size_t signal) {
  return x.values<T>().column(signal);
}

/// The adjoint of x, as zeros if it has none yet.
inline const Tensor& started_adjoint(const Tensor& x) {
  if (!x.adjoint()) x.adjoint() = x.tape().zeros(x.rows());
  return x.adjoint();
}

/// If x is a variable, adds weight(signal)·amount to its adjoint.
template <class Weight>
void add_to_adjoint(const Tensor& x, const Tensor& amount, Weight weight) {
  if (!x.variable()) return;
  const bool first = !x.adjoint();
  if (first) x.adjoint() = x.tape().tensor(x.rows());
  x.tape().each_signal([&]<class T>(T, size_t signal) {
    const auto from = column<T>(amount, signal);
    const auto to = column<T>(x.adjoint(), signal);
    Vectors<T>::combine(static_cast<T>(weight(signal)), from, first ? 0 : 1, first ? from : to, to);
  });
}

}  // namespace stela
