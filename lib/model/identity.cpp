// x[mask]: denoising and inpainting.

#include "model/samples.hpp"

namespace stela {
namespace {

class Identity final : public OperatorKind {
 public:
  Identity(const OperatorSpec& spec, const Size& shape)
      : OperatorKind(shape), samples_(spec, shape.group) {}

  void multiply(const AnyProduct& product) const override {
    multiply_each(product,
                  [&]<class T>(Transpose transpose, std::span<const T> in, std::span<T> out) {
                    transpose == Transpose::no ? samples_.take(in.data(), out.data())
                                               : samples_.put(in.data(), out);
                  });
  }

  std::optional<double> row_norm() const override { return 1; }

  std::vector<double> norms() const override {
    std::vector<double> norms(shape().cols);
    for (const size_t place : samples_.places()) norms[place] = 1;
    return norms;
  }

 private:
  Samples samples_;
};

}  // namespace

Operator identity_operator(const OperatorSpec& spec, const OperatorKind::Size& shape) {
  return operator_of<Identity>(spec, shape);
}

}  // namespace stela
