// scipy.signal.convolve(x, kernel, "same"), or the same around a circle.

#include <cmath>
#include <ranges>

#include "linalg/convolver.hpp"
#include "model/kinds.hpp"
#include "model/operator_kind.hpp"

namespace stela {
namespace {

using Complex = std::complex<double>;

/// The columns of a convolution along one axis are shifts of the kernel, so a Gram entry depends on
/// their distance alone, unless an end of the signal cuts them short.
class ShiftedColumns final : public ProductColumns {
 public:
  /// `stencil` is that of the adjoint: column j is the conjugate of its taps, from row j − origin.
  ShiftedColumns(const OperatorKind& kind, Stencil stencil)
      : ProductColumns(kind, kind.norms()),
        stencil_(std::move(stencil)),
        length_(static_cast<long>(stencil_.shape[2])),
        taps_(std::ssize(stencil_.taps)),
        origin_(static_cast<long>(stencil_.origin[2])) {
    for (long lag = 0; lag < taps_; ++lag) by_lag_.push_back(overlap(lag, lag, taps_));
  }

  size_t bandwidth() const override { return stencil_.taps.size() * group() - 1; }

  void gram(std::span<const size_t> left, std::span<const size_t> right,
            View<double> out) const override {
    for (size_t j = 0; j < right.size(); ++j) {
      for (size_t i = 0; i < left.size(); ++i) out(i, j) = entry(left[i], right[j]);
    }
  }

 private:
  /// Between the taps from `first` to `end` of one column, and a column that lies `lag` later.
  Complex overlap(long lag, long first, long end) const {
    Complex sum = 0;
    for (long k = first; k < end; ++k)
      sum += times(stencil_.taps[k], std::conj(stencil_.taps[k - lag]));
    return sum;
  }

  /// aᵢᴴaⱼ, for i ≤ j.
  Complex product(long i, long j) const {
    const long lag = j - i;
    if (stencil_.circular) {
      return (lag < taps_ ? by_lag_[lag] : 0) +
             (length_ - lag < taps_ ? std::conj(by_lag_[length_ - lag]) : 0);
    }
    if (lag >= taps_) return 0;
    const long first = std::max(lag, origin_ - i);
    const long end = std::min(taps_, length_ + origin_ - i);
    return first == lag && end == taps_ ? by_lag_[lag] : overlap(lag, first, end);
  }

  double entry(size_t row, size_t col) const {
    if (row > col) std::swap(row, col);
    if (group() == 1) return product(static_cast<long>(row), static_cast<long>(col)).real();
    const Complex both = product(static_cast<long>(row / 2), static_cast<long>(col / 2));
    return row % 2 == col % 2 ? both.real() : row % 2 == 1 ? both.imag() : -both.imag();
  }

  Stencil stencil_;
  long length_;
  long taps_;
  long origin_;
  std::vector<Complex> by_lag_;
};

class Convolution final : public OperatorKind {
 public:
  Convolution(Stencil stencil, const Size& shape)
      : OperatorKind(shape), stencil_(std::move(stencil)) {}

  void multiply(const AnyProduct& product) const override {
    multiply_each(
        product, [&]<class T>(Transpose transpose, std::span<const T> in, std::span<T> out) {
          const auto& convolve = convolvers_.get<T>(transpose, [&] {
            return Convolver<T>(transpose == Transpose::no ? stencil_ : stencil_.adjoint());
          });
          convolve(in.data(), out.data());
        });
  }

  /// The squared taps, summed over the rows that each column reaches.
  std::vector<double> norms() const override {
    Stencil squares = stencil_.adjoint();
    squares.group = 1;
    double unit = 0;  // keeps the squares in range
    for (const Complex tap : squares.taps) unit = std::max(unit, std::abs(tap));
    for (Complex& tap : squares.taps) tap = unit > 0 ? std::norm(tap / unit) : 0;
    std::vector<double> norms(shape().cols);
    const Convolver<double> sum(squares);
    sum(std::vector(norms.size(), 1.0).data(), norms.data());
    for (double& norm : norms) norm = unit * std::sqrt(std::max(norm, 0.0));
    return norms;
  }

  std::optional<Operator> scaled(std::span<const double> factors) const override {
    Stencil scaled = stencil_;
    for (Complex& tap : scaled.taps) tap *= factors[0];
    return operator_of<Convolution>(std::move(scaled), shape());
  }

  std::unique_ptr<Columns> columns() const override {
    constexpr size_t kMostTaps = 1 << 14;  // their overlaps take a time that is quadratic in them
    if (!has_one_axis() || stencil_.taps.size() > kMostTaps) return nullptr;
    return std::make_unique<ShiftedColumns>(*this, stencil_.adjoint());
  }

  std::optional<Shifts> shifts() const override {
    if (!has_one_axis()) return std::nullopt;
    const size_t group = shape().group;
    const Array taps(Layout{stencil_.taps.size(), 1, group == 2});
    double* out = taps.reals<double>().data;
    for (const Complex& tap : std::views::reverse(stencil_.taps)) {
      out = std::copy_n(reinterpret_cast<const double*>(&tap), group, out);
    }
    // A causal kernel comes with as many zeros before it, which would only widen its segments.
    const size_t lead = taps.rows() - 1 - stencil_.origin[2];
    size_t zeros = 0;
    while (zeros < lead && stencil_.taps[taps.rows() - 1 - zeros] == 0.0) ++zeros;
    const Array rest = Array::borrow({taps.rows() - zeros, 1, group == 2},
                                     &taps.reals<double>()(zeros * group, 0));
    return Shifts{rest.clone(), lead - zeros, stencil_.circular};
  }

 private:
  bool has_one_axis() const {
    return stencil_.shape[2] == shape().cols && stencil_.extent[2] == stencil_.taps.size();
  }

  Stencil stencil_;
  Parts<Convolver> convolvers_;
};

}  // namespace

Operator convolution_operator(const OperatorSpec& spec, const OperatorKind::Size& shape) {
  Stencil stencil{
      three_axes(spec.shape), three_axes(spec.kernel_shape), {}, {}, spec.circular, shape.group};
  for (const size_t extent : stencil.extent) stencil.origin.push_back(extent / 2);
  const Array kernel = spec.kernel.as(Precision::f64, true);
  const std::span taps(reinterpret_cast<const Complex*>(kernel.data()),
                       entry_count(stencil.extent));
  stencil.taps.assign(taps.rbegin(), taps.rend());
  return operator_of<Convolution>(std::move(stencil), shape);
}

}  // namespace stela
