#pragma once

#include <optional>
#include <tuple>
#include <variant>
#include <vector>

#include "base/lazy.hpp"
#include "linalg/axes.hpp"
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

/// What an Operator is made of. A kind needs only its products, from which the rest follows; it
/// overrides what it knows better. Operator keeps the results.
class OperatorKind {
 public:
  struct Size {
    size_t rows = 0;
    size_t cols = 0;
    size_t group = 1;
  };

  explicit OperatorKind(const Size& shape) : shape_(shape) {}
  virtual ~OperatorKind() = default;

  const Size& shape() const { return shape_; }
  virtual void multiply(const AnyProduct& product) const = 0;

  /// The matrix, if that is what it is.
  virtual const Dictionary* dense() const { return nullptr; }
  /// Its entries in float64.
  virtual Array entries() const;
  /// By default, estimates from a few products.
  virtual std::vector<double> norms() const;
  /// The norm of every row, if the rows are orthogonal.
  virtual std::optional<double> row_norm() const { return std::nullopt; }
  virtual std::optional<Shifts> shifts() const { return std::nullopt; }
  /// Whether each column may have a unit of its own, as in a user's matrix.
  virtual bool has_column_units() const { return false; }
  /// Itself with column j times factors[j]. The factors are equal unless it has_column_units().
  virtual std::optional<Operator> scaled(std::span<const double> /*factors*/) const { return {}; }
  /// Null unless its columns are cheap. They may refer to this kind.
  virtual std::unique_ptr<Columns> columns() const { return nullptr; }
  /// The listed columns, if products with those alone are faster.
  virtual std::optional<Operator> restricted(std::span<const size_t> /*cols*/) const { return {}; }

 private:
  Size shape_;
};

/// A change of basis for signals of some shape.
class OrthonormalKind : public OperatorKind {
 public:
  OrthonormalKind(const Shape& dims, size_t group)
      : OperatorKind({entry_count(dims), entry_count(dims), group}) {}

  std::vector<double> norms() const final { return std::vector(shape().cols, 1.0); }
  std::optional<double> row_norm() const final { return 1; }
};

/// Columns through a kind's products. A kind with cheap Gram entries overrides those.
class ProductColumns : public Columns {
 public:
  /// `norms` has one for each coefficient, and `kind` must outlive this.
  ProductColumns(const OperatorKind& kind, std::span<const double> norms);

  const Vector<>& norms() const final { return norms_; }
  void apply(std::span<const double> x, std::span<double> out) const final;
  void correlate(std::span<const double* const> in, std::span<double* const> out) const final;

 private:
  const OperatorKind& kind_;
  Vector<> norms_;
};

/// The products of a kind that takes a signal at a time: map(transpose, in, out), on spans of
/// either precision. Threads share the signals, or the work within one if it is alone.
template <class Map>
void multiply_each(const AnyProduct& any, const Map& map) {
  const auto multiply = [&]<class T>(const Product<T>& product) {
    parallel_pass(product.in.cols, product.in.rows + product.out.rows, [&](size_t col) {
      const std::span<T> out = product.out.column(col);
      std::fill(out.data() + out.size(), out.data() + padded<T>(out.size()), T{});
      if (!product.base.data) return map(product.transpose, product.in.column(col), out);
      const Scratch<T> image(out.size());
      map(product.transpose, product.in.column(col), std::span<T>(image));
      parallel_pass(out.size(), 1,
                    [out, own = image.begin(), base = product.base.column(col),
                     weight = product.weight](size_t i) { out[i] = own[i] + weight * base[i]; });
    });
  };
  std::visit(multiply, any);
}

/// A Part<T> for each precision and direction of the products, made when one is first needed.
template <template <class> class Part>
class Parts {
 public:
  template <class T, class Make>
  const Part<T>& get(Transpose transpose, const Make& make) const {
    return std::get<Lazy<Part<T>>>(transpose == Transpose::no ? plain_ : transposed_).get(make);
  }

 private:
  std::tuple<Lazy<Part<float>>, Lazy<Part<double>>> plain_;
  std::tuple<Lazy<Part<float>>, Lazy<Part<double>>> transposed_;
};

template <class Kind, class... Arguments>
Operator operator_of(Arguments&&... arguments) {
  return Operator(std::make_shared<const Kind>(std::forward<Arguments>(arguments)...));
}

/// A padded vector as a tile of one signal.
template <class T>
View<T> as_tile(std::span<T> signal) {
  return {signal.data(), signal.size(), 1, padded<T>(signal.size())};
}

/// Below so many entries, an SVD and a Gram matrix take about a second at most.
inline constexpr double kSmallEntries = 1 << 21;

/// Operator::scaled() and restricted() for a kind that has no faster way.
Operator restricted_by_products(const Operator& a, std::span<const size_t> cols);
Operator scaled_by_products(const Operator& a, double factor);

}  // namespace stela
