// Operators that are made of others.

#include <cmath>

#include "model/samples.hpp"

namespace stela {
namespace {

template <class T>
void multiply_one(const Operator& a, Transpose transpose, std::span<const T> in, std::span<T> out) {
  a.kind().multiply(Product<T>{transpose, as_tile(in), as_tile(out)});
}

class Chain final : public OperatorKind {
 public:
  Chain(Operator left, Operator right)
      : OperatorKind({left.rows(), right.cols(), left.group()}),
        left_(std::move(left)),
        right_(std::move(right)) {}

  void multiply(const AnyProduct& product) const override {
    multiply_each(
        product, [&]<class T>(Transpose transpose, std::span<const T> in, std::span<T> out) {
          const Scratch<T> between(left_.cols() * left_.group());
          multiply_one<T>(transpose == Transpose::no ? right_ : left_, transpose, in, between);
          multiply_one<T>(transpose == Transpose::no ? left_ : right_, transpose, between, out);
        });
  }

  std::optional<double> row_norm() const override {
    if (!left_.has_orthogonal_rows() || !right_.has_orthogonal_rows()) return std::nullopt;
    return left_.spectral_norm() * right_.spectral_norm();
  }

  std::vector<double> norms() const override {
    if (!row_norm() || shape().rows != shape().cols) return OperatorKind::norms();
    return std::vector(shape().cols, *row_norm());
  }

 private:
  Operator left_;
  Operator right_;
};

class Scaled final : public OperatorKind {
 public:
  Scaled(Operator a, double factor)
      : OperatorKind(a.kind().shape()), a_(std::move(a)), factor_(factor) {}

  // The factor goes on the measurements, which are the fewer.
  void multiply(const AnyProduct& product) const override {
    multiply_each(
        product, [&]<class T>(Transpose transpose, std::span<const T> in, std::span<T> out) {
          const auto scale = [factor = static_cast<T>(factor_)](std::span<const T> from, T* to) {
            parallel_pass(from.size(), 1, [=](size_t i) { to[i] = factor * from[i]; });
          };
          if (transpose == Transpose::no) {
            multiply_one<T>(a_, transpose, in, out);
            return scale(out, out.data());
          }
          const Scratch<T> scaled(in.size());
          scale(in, scaled.begin());
          multiply_one<T>(a_, transpose, scaled, out);
        });
  }

  std::optional<double> row_norm() const override {
    return a_.kind().row_norm().transform([&](double norm) { return norm * factor_; });
  }

  std::vector<double> norms() const override {
    std::vector<double> norms(std::from_range, a_.norms());
    for (double& norm : norms) norm *= factor_;
    return norms;
  }

 private:
  Operator a_;
  double factor_;
};

class Restricted final : public OperatorKind {
 public:
  Restricted(Operator a, std::span<const size_t> cols)
      : OperatorKind({a.rows(), cols.size(), a.group()}),
        a_(std::move(a)),
        cols_(cols, a_.group()) {}

  void multiply(const AnyProduct& product) const override {
    multiply_each(product,
                  [&]<class T>(Transpose transpose, std::span<const T> in, std::span<T> out) {
                    const Scratch<T> all(a_.cols() * a_.group());
                    if (transpose == Transpose::no) {
                      cols_.put<T>(in.data(), all);
                      multiply_one<T>(a_, transpose, all, out);
                    } else {
                      multiply_one<T>(a_, transpose, in, all);
                      cols_.take(all.begin(), out.data());
                    }
                  });
  }

 private:
  Operator a_;
  Samples cols_;
};

class OnRealSignals final : public OperatorKind {
 public:
  explicit OnRealSignals(Operator a) : OperatorKind({2 * a.rows(), a.cols()}), a_(std::move(a)) {}

  void multiply(const AnyProduct& product) const override {
    multiply_each(product,
                  [&]<class T>(Transpose transpose, std::span<const T> in, std::span<T> out) {
                    const Scratch<T> complex(2 * a_.cols());
                    T* const parts = complex.begin();
                    if (transpose == Transpose::yes) {
                      multiply_one<T>(a_, transpose, in, complex);
                      return parallel_pass(out.size(), 1, [=](size_t j) { out[j] = parts[2 * j]; });
                    }
                    parallel_pass(in.size(), 1, [=](size_t j) {
                      parts[2 * j] = in[j];
                      parts[2 * j + 1] = 0;
                    });
                    multiply_one<T>(a_, transpose, complex, out);
                  });
  }

  std::vector<double> norms() const override { return {std::from_range, a_.norms()}; }

 private:
  Operator a_;
};

}  // namespace

Operator operator*(const Operator& left, const Operator& right) {
  Operator both = operator_of<Chain>(left, right);
  // A matrix times a basis is no larger than the matrix, and serves every method as one.
  return left.kind().dense() ? Operator(both.kind().entries(), both.group() == 2) : both;
}

Operator scaled_by_products(const Operator& a, double factor) {
  return operator_of<Scaled>(a, factor);
}

Operator restricted_by_products(const Operator& a, std::span<const size_t> cols) {
  return operator_of<Restricted>(a, cols);
}

Operator on_real_signals(const Operator& a) {
  const Dictionary* const dense = a.kind().dense();
  if (dense == nullptr) return operator_of<OnRealSignals>(a);
  const Array complex = dense->array().as(dense->array().precision(), true);
  return Operator(
      Array::borrow({2 * a.rows(), a.cols(), false, complex.precision()}, complex.data()).clone());
}

}  // namespace stela
