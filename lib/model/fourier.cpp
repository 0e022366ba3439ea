// numpy.fft.fftn(x, norm="ortho")[mask], or with the middle of both arrays as the origin,
// fftshift(fftn(ifftshift(x), norm="ortho"))[mask].

#include <cmath>

#include "linalg/fft.hpp"
#include "model/samples.hpp"

namespace stela {
namespace {

template <class T>
using Transform = Separable<Fft<T>>;

class Fourier final : public OperatorKind {
 public:
  Fourier(const OperatorSpec& spec, const Size& shape)
      : OperatorKind(shape), dims_(spec.shape), samples_(spec, 2) {
    if (spec.centred)
      centring_.emplace(OperatorSpec{.kind = {}, .shape = dims_, .centred = true}, 2);
  }

  void multiply(const AnyProduct& product) const override {
    multiply_each(
        product, [&]<class T>(Transpose transpose, std::span<const T> in, std::span<T> out) {
          const double unitary = 1 / std::sqrt(static_cast<double>(shape().cols));
          const Scratch<T> spectrum(2 * shape().cols);
          const Scratch<T> shifted(centring_ ? 2 * shape().cols : 0);
          if (transpose == Transpose::no) {
            if (centring_) centring_->put<T>(in.data(), shifted);
            transform(transpose, centring_ ? shifted.begin() : in.data(), spectrum.begin());
            samples_.take(spectrum.begin(), out.data(), unitary);
          } else {
            samples_.put<T>(in.data(), spectrum, unitary);
            transform(transpose, spectrum.begin(), centring_ ? shifted.begin() : out.data());
            if (centring_) centring_->take(shifted.begin(), out.data());
          }
        });
  }

  std::optional<double> row_norm() const override { return 1; }

  std::vector<double> norms() const override {
    const auto [rows, cols, group] = shape();
    return std::vector(cols, std::sqrt(static_cast<double>(rows) / static_cast<double>(cols)));
  }

 private:
  template <class T>
  void transform(Transpose transpose, const T* in, T* out) const {
    const auto& fft = transforms_.get<T>(transpose, [&] {
      return Transform<T>(dims_,
                          transpose == Transpose::no ? Direction::forward : Direction::backward);
    });
    fft(reinterpret_cast<const std::complex<T>*>(in), reinterpret_cast<std::complex<T>*>(out));
  }

  Shape dims_;
  Samples samples_;
  std::optional<Samples> centring_;
  Parts<Transform> transforms_;
};

}  // namespace

Operator fourier_operator(const OperatorSpec& spec, const OperatorKind::Size& shape) {
  return operator_of<Fourier>(spec, shape);
}

}  // namespace stela
