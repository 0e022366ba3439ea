#include "model/dense_columns.hpp"
#include "model/operator_kind.hpp"

namespace stela {
namespace {

class Dense final : public OperatorKind {
 public:
  explicit Dense(Dictionary a) : OperatorKind({a.rows(), a.cols(), a.group()}), a_(std::move(a)) {}

  void multiply(const AnyProduct& any) const override {
    const auto multiply = [&]<class T>(const Product<T>& product) {
      a_.forward<T>(product.transpose)
          .multiply(product.in, product.out, product.base, product.weight);
    };
    std::visit(multiply, any);
  }

  const Dictionary* dense() const override { return &a_; }
  bool has_column_units() const override { return true; }
  std::optional<Operator> scaled(std::span<const double> factors) const override {
    return Operator(a_.scaled(factors));
  }
  std::unique_ptr<Columns> columns() const override {
    return std::make_unique<DenseColumns>(a_.matrix(), a_.group());
  }

 private:
  Dictionary a_;
};

}  // namespace

Operator::Operator(Array a, bool complex_signals)
    : Operator(Dictionary(std::move(a), complex_signals)) {}

Operator::Operator(Dictionary dense) : Operator(operator_of<Dense>(std::move(dense))) {}

}  // namespace stela
