#include "model/derived.hpp"

#include <cmath>

#include "base/random.hpp"
#include "linalg/dense.hpp"
#include "linalg/factor.hpp"
#include "linalg/narrow.hpp"
#include "linalg/vectors.hpp"

namespace stela {
namespace {

std::vector<double> repeated(std::span<const double> values, size_t times) {
  std::vector<double> all;
  for (const double value : values) all.insert(all.end(), times, value);
  return all;
}

template <class T>
class SvdSpectrum final : public Spectrum<T> {
 public:
  SvdSpectrum(const Factors& svd, size_t group) : Spectrum<T>(repeated(svd.values, group)) {
    if (svd.values.empty()) return;
    const Matrix<double> u = embed(svd.u, group);
    u_transposed_ = PackedMatrix<double>(u.view(), Transpose::yes);
    const Matrix<double> embedded = group == 1 ? Matrix<double>() : embed(svd.v, group);
    const View<const double> v = group == 1 ? svd.v.reals<double>() : embedded.view();
    v_ = DenseMatrix<T>(v);
    v_transposed_ = DenseMatrix<T>(v, Transpose::yes);
    if (!std::is_same_v<T, float> || v.rows * v.cols < NarrowMatrix::kWorthwhile) return;
    narrow_.emplace(v);
    narrow_transposed_.emplace(View<const double>(embed(adjoint_of(svd.v), group)));
  }

  void project(View<const double> b, View<double> y) const override {
    u_transposed_.multiply(b, y);
  }
  void expand(View<const T> z, View<T> out, View<const T> base, T weight,
              Digits digits) const override {
    if constexpr (std::is_same_v<T, float>) {
      if (narrow_ && digits == Digits::few) return narrow_->multiply(z, out, base, weight);
    }
    v_.multiply(z, out, base, weight);
  }
  void reduce(View<const T> x, View<T> z, Digits digits) const override {
    if constexpr (std::is_same_v<T, float>) {
      if (narrow_ && digits == Digits::few) return narrow_transposed_->multiply(x, z);
    }
    v_transposed_.multiply(x, z);
  }

 private:
  PackedMatrix<double> u_transposed_;
  DenseMatrix<T> v_;
  DenseMatrix<T> v_transposed_;
  std::optional<NarrowMatrix> narrow_;
  std::optional<NarrowMatrix> narrow_transposed_;
};

template <class T>
class FlatSpectrum final : public Spectrum<T> {
 public:
  explicit FlatSpectrum(const OperatorKind& a)
      : Spectrum<T>(std::vector(a.shape().rows * a.shape().group, *a.row_norm())), a_(a) {}

  void project(View<const double> b, View<double> y) const override { copy(b, y); }
  void expand(View<const T> z, View<T> out, View<const T> base, T weight, Digits) const override {
    const Scratch<T> scaled(z.rows);
    for (size_t col = 0; col < z.cols; ++col) {
      divide(z.column(col), scaled);
      a_.multiply(Product<T>{Transpose::yes, scaled.view(), out.columns(col, 1),
                             base.data ? base.columns(col, 1) : base, weight});
    }
  }
  void reduce(View<const T> x, View<T> z, Digits) const override {
    a_.multiply(Product<T>{Transpose::no, x, z});
    for (size_t col = 0; col < z.cols; ++col) divide(z.column(col), z.column(col));
  }

 private:
  void divide(std::span<const T> z, std::span<T> out) const {
    Vectors<T>::combine(static_cast<T>(1 / this->values()[0]), z, 0, z, out);
  }

  const OperatorKind& a_;
};

/// Scales v to unit length, and returns the length that it had.
double normalise(std::span<double> v) {
  const double peak = Vectors<double>::max_norm(v, 1);
  if (!std::isnormal(peak)) return 0;
  Vectors<double>::combine(1 / peak, v, 0, v, v);
  const double length = std::sqrt(Vectors<double>::dot(v, v));
  Vectors<double>::combine(1 / length, v, 0, v, v);
  return peak * length;
}

}  // namespace

template <class T>
std::unique_ptr<Spectrum<T>> spectrum_of(const Dictionary& a) {
  return std::make_unique<SvdSpectrum<T>>(a.factors(), a.group());
}

template <class T>
std::unique_ptr<Spectrum<T>> spectrum_of(const OperatorKind& kind) {
  return std::make_unique<FlatSpectrum<T>>(kind);
}

template std::unique_ptr<Spectrum<float>> spectrum_of(const Dictionary&);
template std::unique_ptr<Spectrum<double>> spectrum_of(const Dictionary&);
template std::unique_ptr<Spectrum<float>> spectrum_of(const OperatorKind&);
template std::unique_ptr<Spectrum<double>> spectrum_of(const OperatorKind&);

// Bidiagonalisation (Golub and Kahan, 1965). After k steps it falls short of ‖A‖₂ by about
// (ln N / 4k)² at worst (Kuczyński and Woźniakowski, 1992), which the margin covers.
double bound_spectral_norm(const Operator& a) {
  constexpr size_t kSteps = 32;
  constexpr double kMargin = 1.02;
  Matrix<double> u(a.rows() * a.group(), 1);
  Matrix<double> v(a.cols() * a.group(), 1);
  Random random(0, Stream::probes);
  for (double& entry : v.column(0)) entry = random.uniform() - 0.5;
  normalise(v.column(0));
  const Array bidiagonal = Array::zeros({kSteps, kSteps + 1});
  const View<double> lengths = bidiagonal.reals<double>();
  double unit = 0;
  double length = 0;
  for (size_t step = 0; step < kSteps; ++step) {
    a.apply<double>(v, u, u, -length);
    length = normalise(u.column(0));
    if (step == 0) unit = length;
    if (length <= 1e-8 * unit) break;  // the steps have spanned an invariant space
    lengths(step, step) = length / unit;
    a.adjoint<double>(u, v, v, -length);
    length = normalise(v.column(0));
    if (length <= 1e-8 * unit) break;
    lengths(step, step + 1) = length / unit;
  }
  return kMargin * unit * largest_singular_value(bidiagonal);
}

double sample_coherence(const Operator& a) {
  constexpr size_t kSample = 32;
  const Columns& columns = a.normalized().columns();
  const size_t group = a.group();
  Vector<> scratch(columns.cols());
  double largest = 0;
  for (const size_t j : Random(0, Stream::probes).sample(std::min(kSample, a.cols()), a.cols())) {
    const double* const gram = columns.gram_column(j * group, scratch);
    for (size_t i = 0; i < a.cols(); ++i) {
      const double norms = columns.norms()[i * group] * columns.norms()[j * group];
      const double product = std::hypot(gram[i * group], group == 2 ? gram[2 * i + 1] : 0);
      if (i != j && norms > 0) largest = std::max(largest, std::min(product / norms, 1.0));
    }
  }
  return largest;
}

}  // namespace stela
