// scipy.fft.dctn(x, norm="ortho")[mask], and its inverse as a basis.

#include <cmath>
#include <numbers>

#include "linalg/fft.hpp"
#include "model/samples.hpp"

namespace stela {
namespace {

template <class T>
using Transform = Separable<Dct<T>>;

/// The coefficients of Σ weights[k]·(basis vector k)², by cos²θ = (1 + cos 2θ)/2.
void square_basis(size_t n, const double* weights, double* out) {
  const double flat = 1 / std::sqrt(static_cast<double>(n));
  std::fill_n(out, n, 0);
  out[0] = flat * std::reduce(weights, weights + n);
  for (size_t k = 1; k < n; ++k) {
    const double doubled = flat / std::numbers::sqrt2 * weights[k];
    if (2 * k < n) out[2 * k] += doubled;
    if (2 * k > n) out[2 * (n - k)] -= doubled;
  }
}

class Cosines {
 public:
  Cosines(Shape dims, size_t group) : dims_(std::move(dims)), group_(group) {}

  const Shape& dims() const { return dims_; }

  template <class T>
  void operator()(Transpose transpose, const T* in, T* out) const {
    const auto& transform = transforms_.get<T>(transpose, [&] {
      return Transform<T>(dims_,
                          transpose == Transpose::no ? Direction::forward : Direction::backward);
    });
    transform(in, out, group_);
  }

 private:
  Shape dims_;
  size_t group_;
  Parts<Transform> transforms_;
};

class SampledDct final : public OperatorKind {
 public:
  SampledDct(const OperatorSpec& spec, const Size& shape)
      : OperatorKind(shape), cosines_(spec.shape, shape.group), samples_(spec, shape.group) {}

  void multiply(const AnyProduct& product) const override {
    multiply_each(product,
                  [&]<class T>(Transpose transpose, std::span<const T> in, std::span<T> out) {
                    const Scratch<T> all(shape().cols * shape().group);
                    if (transpose == Transpose::no) {
                      cosines_(transpose, in.data(), all.begin());
                      samples_.take(all.begin(), out.data());
                    } else {
                      samples_.put<T>(in.data(), all);
                      cosines_(transpose, all.begin(), out.data());
                    }
                  });
  }

  std::optional<double> row_norm() const override { return 1; }

  std::vector<double> norms() const override {
    const size_t group = shape().group;
    const Scratch<double> squares(shape().cols * group);
    const Scratch<double> coefficients(shape().cols * group);
    samples_.put<double>(std::vector(shape().rows * group, 1.0).data(), squares);
    transform_axes(squares.begin(), coefficients.begin(), cosines_.dims(), group,
                   [&](size_t axis, const double* in, double* out) {
                     square_basis(cosines_.dims()[axis], in, out);
                   });
    cosines_(Transpose::yes, coefficients.begin(), squares.begin());
    std::vector<double> norms(shape().cols);
    for (size_t j = 0; j < norms.size(); ++j)
      norms[j] = std::sqrt(std::max(squares.begin()[j * group], 0.0));
    return norms;
  }

 private:
  Cosines cosines_;
  Samples samples_;
};

class DctSynthesis final : public OrthonormalKind {
 public:
  DctSynthesis(const Shape& dims, size_t group)
      : OrthonormalKind(dims, group), cosines_(dims, group) {}

  void multiply(const AnyProduct& product) const override {
    multiply_each(product, [&]<class T>(Transpose transpose, std::span<const T> in,
                                        std::span<T> out) {
      cosines_(transpose == Transpose::no ? Transpose::yes : Transpose::no, in.data(), out.data());
    });
  }

 private:
  Cosines cosines_;
};

}  // namespace

Operator dct_operator(const OperatorSpec& spec, const OperatorKind::Size& shape) {
  return operator_of<SampledDct>(spec, shape);
}

Operator dct_synthesis(const Shape& dims, size_t group) {
  return operator_of<DctSynthesis>(dims, group);
}

}  // namespace stela
