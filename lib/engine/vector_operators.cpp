#include <cmath>

#include "engine/adjoints.hpp"
#include "engine/operators.hpp"

namespace stela {
namespace {

constexpr double kLeastNorm = 1e-30;

}  // namespace

Sum::operator Tensor() const {
  Tape& tape = terms.front().x.tape();
  Tensor sum = tape.like(terms.front().x);
  with_real(tape.settings().precision, [&]<class T>(T) {
    std::vector<T> weights(terms.size());
    std::vector<const T*> columns(terms.size());
    for (size_t s = 0; s < tape.signals(); ++s) {
      for (size_t k = 0; k < terms.size(); ++k) {
        weights[k] = static_cast<T>(terms[k].weight[s]);
        columns[k] = column<T>(terms[k].x, s).data();
      }
      Vectors<T>::sum(weights, columns, column<T>(sum, s));
    }
  });
  for (const Term& term : terms) {
    tape.record(sum, term.weight.variable() || term.x.variable(), [=] {
      add_to_adjoint(term.x, sum.adjoint(), [&](size_t s) { return term.weight[s]; });
      if (!term.weight.variable()) return;
      sum.tape().each_signal([&]<class T>(T, size_t s) {
        term.weight.add_to_adjoint(
            s, Vectors<T>::dot(column<T>(term.x, s), column<T>(sum.adjoint(), s)));
      });
    });
  }
  return sum;
}

Sum operator+(Sum x, const Sum& y) {
  x.terms.append_range(y.terms);
  return x;
}

Sum operator*(const Scalars& weight, Sum x) {
  for (Sum::Term& term : x.terms) term.weight = weight * term.weight;
  return x;
}

Sum operator-(Sum x) { return x.terms.front().x.tape().scalars(-1) * x; }

Sum operator-(Sum x, const Sum& y) { return std::move(x) + -y; }

Tensor times(const Tensor& x, const Tensor& factors) {
  Tape& tape = x.tape();
  Tensor product = tape.like(x);
  tape.each_signal([&]<class T>(T, size_t s) {
    Vectors<T>::multiply(column<T>(x, s), column<T>(factors, s), column<T>(product, s));
  });
  if (x.sparse()) tape.list_entries(product);
  tape.record(product, x.variable() || factors.variable(), [=] {
    x.tape().each_signal([&]<class T>(T, size_t s) {
      const auto from = column<T>(product.adjoint(), s);
      Vectors<T>::add_product(from, column<T>(factors, s), column<T>(started_adjoint(x), s));
      Vectors<T>::add_product(from, column<T>(x, s), column<T>(started_adjoint(factors), s));
    });
  });
  return product;
}

Scalars l1_norm(const Tensor& x) {
  const Tensor rows = row_norms(x);
  Tape& tape = rows.tape();
  const size_t group = tape.settings().group;
  Scalars norm = tape.scalars();
  tape.each_signal([&]<class T>(T, size_t s) {
    norm[s] = std::max<double>(Vectors<T>::l1_norm(column<T>(rows, s), group), kLeastNorm);
  });
  tape.record(norm, rows.variable(), [=] {
    const Tensor& adjoint = started_adjoint(rows);
    rows.tape().each_signal([&]<class T>(T, size_t s) {
      if (norm[s] == kLeastNorm) return;
      Vectors<T>::add_signs(static_cast<T>(norm.adjoint(s)), column<T>(rows, s), group,
                            column<T>(adjoint, s));
    });
  });
  return norm;
}

Scalars rms(const Tensor& x) {
  Tape& tape = x.tape();
  const size_t coefficients = x.rows() / tape.settings().group;
  const auto count = static_cast<double>(coefficients);
  Scalars root = tape.scalars();
  tape.each_signal([&]<class T>(T, size_t s) {
    root[s] =
        std::max(std::sqrt(Vectors<T>::dot(column<T>(x, s), column<T>(x, s)) / count), kLeastNorm);
  });
  tape.record(root, x.variable(), [=] {
    add_to_adjoint(x, x, [&](size_t s) {
      return root[s] == kLeastNorm ? 0 : root.adjoint(s) / (count * root[s]);
    });
  });
  return root;
}

Scalars l0_norm(const Tensor& x) {
  Tape& tape = x.tape();
  const size_t group = tape.settings().group;
  Scalars count = tape.scalars();
  tape.each_signal([&]<class T>(T, size_t s) {
    const auto values = x.entries<T>().values(s);
    size_t nonzeros = 0;
    for (size_t i = 0; i < values.size(); i += group)
      nonzeros += values[i] != 0 || values[i + group - 1] != 0;
    count[s] = static_cast<double>(nonzeros);
  });
  return count;
}

}  // namespace stela
