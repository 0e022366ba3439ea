#pragma once

#include <variant>
#include <vector>

#include "model/operator.hpp"

namespace stela {

/// out = A·in + weight·base, or the same with Aᴴ.
template <class T>
struct Product {
  Transpose transpose;
  View<const T> in;
  View<T> out;
  View<const T> base = {};
  T weight = 1;
};
using AnyProduct = std::variant<Product<float>, Product<double>>;

/// What an Operator is made of. A kind needs only its products; it overrides the rest where it
/// knows better, and Operator derives and keeps everything else.
class OperatorKind {
 public:
  struct Shape {
    size_t rows = 0;
    size_t cols = 0;
    size_t group = 1;
  };

  explicit OperatorKind(const Shape& shape) : shape_(shape) {}
  virtual ~OperatorKind() = default;

  const Shape& shape() const { return shape_; }
  virtual void multiply(const AnyProduct& product) const = 0;

  /// The matrix, if that is what it is.
  virtual const Dictionary* dense() const { return nullptr; }

 private:
  Shape shape_;
};

}  // namespace stela
