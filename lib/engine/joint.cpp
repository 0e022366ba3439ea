#include <cmath>

#include "engine/adjoints.hpp"
#include "engine/operators.hpp"

// A joint signal is measured and shrunk by rows: its row norms go through the operator for a single
// signal, and each row is then scaled to its new norm.
namespace stela {
namespace {

/// For each real, Σ x·y over the columns of one signal.
template <class T>
void sum_products(const Tensor& x, const Tensor& y, size_t signal, std::span<T> out) {
  std::ranges::fill(out, 0);
  for (size_t col = signal * x.width(); col < (signal + 1) * x.width(); ++col)
    Vectors<T>::add_product(x.values<T>().column(col), y.values<T>().column(col), out);
}

/// Adds to each column of one signal that of x, times `factors`.
template <class T>
void add_scaled(const Tensor& x, std::span<const T> factors, size_t signal, const Tensor& out) {
  for (size_t col = signal * x.width(); col < (signal + 1) * x.width(); ++col)
    Vectors<T>::add_product(x.values<T>().column(col), factors, out.values<T>().column(col));
}

/// x/y entry by entry, and 0 where y is. The storage is the calling thread's.
template <class T>
std::span<T> quotients(std::span<const T> x, std::span<const T> y) {
  thread_local Matrix<T> result;
  result.reshape(x.size(), 1);
  Vectors<T>::divide(x, y, result.column(0));
  return result.column(0);
}

}  // namespace

Tensor row_norms(const Tensor& x) {
  if (x.width() == 1) return x;
  Tape& tape = x.tape();
  Tensor norms = tape.zeros(x.rows(), 1);
  tape.each_signal([&]<class T>(T, size_t s) {
    sum_products(x, x, s, column<T>(norms, s));
    for (T& entry : column<T>(norms, s)) entry = std::sqrt(entry);
  });
  tape.record(norms, x.variable(), [=] {
    x.tape().each_signal([&]<class T>(T, size_t s) {
      add_scaled<T>(x, quotients<T>(column<T>(norms.adjoint(), s), column<T>(norms, s)), s,
                    started_adjoint(x));
    });
  });
  return norms;
}

Tensor with_row_norms(const Tensor& z, const Tensor& before, const Tensor& after) {
  if (z.width() == 1) return after;
  Tape& tape = z.tape();
  Tensor x = tape.zeros(z.rows(), z.width());
  tape.each_signal([&]<class T>(T, size_t s) {
    add_scaled<T>(z, quotients<T>(column<T>(after, s), column<T>(before, s)), s, x);
  });
  tape.list_entries(x);
  tape.record(x, z.variable() || after.variable(), [=] {
    const Tensor by_factor = z.tape().zeros(z.rows(), 1);
    z.tape().each_signal([&]<class T>(T, size_t s) {
      const std::span<T> by_after = column<T>(by_factor, s);
      sum_products(z, x.adjoint(), s, by_after);
      Vectors<T>::divide(by_after, column<T>(before, s), by_after);
      const std::span<T> factors = quotients<T>(column<T>(after, s), column<T>(before, s));
      add_scaled<T>(x.adjoint(), factors, s, started_adjoint(z));
      Vectors<T>::combine(-1, factors, 0, factors, factors);
      Vectors<T>::add_product(by_after, factors, column<T>(started_adjoint(before), s));
    });
    add_to_adjoint(after, by_factor, [](size_t) { return 1; });
  });
  return x;
}

}  // namespace stela
