#pragma once

#include "engine/tape.hpp"
#include "linalg/vectors.hpp"

// What the operators' own files share.
namespace stela {

/// All of one signal: its columns, with the zeros that pad them in between.
template <class T>
std::span<T> column(const Tensor& x, size_t signal) {
  const View<T> all = x.values<T>();
  return {&all(0, signal * x.width()), (x.width() - 1) * all.stride + all.rows};
}

/// The adjoint of x, as zeros if it has none yet.
inline const Tensor& started_adjoint(const Tensor& x) {
  if (!x.adjoint()) x.adjoint() = x.tape().zeros(x.rows(), x.width());
  return x.adjoint();
}

/// If x is a variable, adds weight(signal)·amount to its adjoint.
template <class Weight>
void add_to_adjoint(const Tensor& x, const Tensor& amount, Weight weight) {
  if (!x.variable()) return;
  const bool first = !x.adjoint();
  if (first) x.adjoint() = x.tape().like(x);
  x.tape().each_signal([&]<class T>(T, size_t signal) {
    const auto from = column<T>(amount, signal);
    const auto to = column<T>(x.adjoint(), signal);
    Vectors<T>::combine(static_cast<T>(weight(signal)), from, first ? 0 : 1, first ? from : to, to);
  });
}

/// Fills a signal of a sparse tensor from its entries().
template <class T>
void scatter(const Tensor& x, size_t signal) {
  const std::span<T> out = column<T>(x, signal);
  const auto indices = x.entries<T>().indices(signal);
  const std::span<T> values = x.entries<T>().values(signal);
  std::fill_n(out.data(), padded<T>(out.size()), 0);
  for (size_t i = 0; i < indices.size(); ++i) out[indices[i]] = values[i];
}

/// For each real, its norm over the columns of a joint signal. x itself if there is one column.
Tensor row_norms(const Tensor& x);
/// z, whose row_norms() are `before`, with its rows scaled to the sparse norms `after`.
Tensor with_row_norms(const Tensor& z, const Tensor& before, const Tensor& after);

}  // namespace stela
