#include "model/operator.hpp"

#include <tuple>

#include "base/lazy.hpp"
#include "linalg/dense.hpp"
#include "model/dense_columns.hpp"
#include "model/operator_kind.hpp"

namespace stela {
namespace {

class Dense final : public OperatorKind {
 public:
  explicit Dense(Dictionary a) : OperatorKind({a.rows(), a.cols(), a.group()}), a_(std::move(a)) {}

  void multiply(const AnyProduct& any) const override {
    std::visit(
        [&]<class T>(const Product<T>& product) {
          a_.forward<T>(product.transpose)
              .multiply(product.in, product.out, product.base, product.weight);
        },
        any);
  }
  const Dictionary* dense() const override { return &a_; }

 private:
  Dictionary a_;
};

template <class T>
class SvdSpectrum final : public Spectrum<T> {
 public:
  explicit SvdSpectrum(const Svd& svd) : Spectrum<T>(svd.values) {
    if (svd.values.empty()) return;
    u_transposed_ = PackedMatrix<double>(svd.u.view(), Transpose::yes);
    v_ = DenseMatrix<T>(svd.v.view());
    v_transposed_ = DenseMatrix<T>(svd.v.view(), Transpose::yes);
  }

  void project(View<const double> b, View<double> y) const override {
    u_transposed_.multiply(b, y);
  }
  void expand(View<const T> z, View<T> out, View<const T> base, T weight) const override {
    v_.multiply(z, out, base, weight);
  }
  void reduce(View<const T> x, View<T> z) const override { v_transposed_.multiply(x, z); }

 private:
  PackedMatrix<double> u_transposed_;
  DenseMatrix<T> v_;
  DenseMatrix<T> v_transposed_;
};

}  // namespace

struct Operator::State {
  std::shared_ptr<const OperatorKind> kind;
  Lazy<Operator> normalized;
  Lazy<std::unique_ptr<Columns>> columns;
  std::tuple<Lazy<std::unique_ptr<Spectrum<float>>>, Lazy<std::unique_ptr<Spectrum<double>>>>
      spectra;
};

Operator::Operator(Array a, bool complex_signals)
    : Operator(Dictionary(std::move(a), complex_signals)) {}
Operator::Operator(Dictionary dense) : Operator(std::make_shared<const Dense>(std::move(dense))) {}
Operator::Operator(std::shared_ptr<const OperatorKind> kind) : state_(std::make_shared<State>()) {
  state_->kind = std::move(kind);
}

size_t Operator::rows() const { return state_->kind->shape().rows; }
size_t Operator::cols() const { return state_->kind->shape().cols; }
size_t Operator::group() const { return state_->kind->shape().group; }
std::string Operator::shape() const { return Layout{rows(), cols()}.shape(); }

template <class T>
void Operator::apply(ConstView<T> x, View<T> out, ConstView<T> base, double weight) const {
  state_->kind->multiply(Product<T>{Transpose::no, x, out, base, static_cast<T>(weight)});
}

template <class T>
void Operator::adjoint(ConstView<T> r, View<T> out, ConstView<T> base, double weight) const {
  state_->kind->multiply(Product<T>{Transpose::yes, r, out, base, static_cast<T>(weight)});
}

std::span<const double> Operator::norms() const { return dense().norms(); }
std::span<const double> Operator::scales() const { return norms(); }
double Operator::spectral_norm() const { return dense().spectral_norm(); }
const Operator& Operator::normalized() const {
  return state_->normalized.get([&] { return Operator(dense().normalized()); });
}
bool Operator::offers(Offer) const { return state_->kind->dense() != nullptr; }
void Operator::require(Offer, std::string_view) const {}
bool Operator::is_large() const { return state_->kind->dense() == nullptr; }
bool Operator::has_orthogonal_rows() const { return false; }
const Dictionary& Operator::dense() const { return *state_->kind->dense(); }

const Columns& Operator::columns() const {
  return *state_->columns.get(
      [&] { return std::make_unique<DenseColumns>(dense().matrix(), group()); });
}

template <class T>
const Spectrum<T>& Operator::spectrum() const {
  return *std::get<Lazy<std::unique_ptr<Spectrum<T>>>>(state_->spectra).get([&] {
    return std::make_unique<SvdSpectrum<T>>(dense().svd());
  });
}

template void Operator::apply(ConstView<float>, View<float>, ConstView<float>, double) const;
template void Operator::apply(ConstView<double>, View<double>, ConstView<double>, double) const;
template void Operator::adjoint(ConstView<float>, View<float>, ConstView<float>, double) const;
template void Operator::adjoint(ConstView<double>, View<double>, ConstView<double>, double) const;
template const Spectrum<float>& Operator::spectrum() const;
template const Spectrum<double>& Operator::spectrum() const;

}  // namespace stela
