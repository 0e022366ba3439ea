#include "model/operator_kind.hpp"

#include <cfloat>
#include <cmath>

#include "base/random.hpp"
#include "linalg/factor.hpp"

namespace stela {
namespace {

/// Zeroes the columns that are only rounding error, which scaling to unit norm would turn into
/// columns that the operator does not have.
void clear_rounding(View<double> a) {
  std::vector<double> peaks(a.cols);
  for (size_t col = 0; col < a.cols; ++col) {
    for (const double entry : a.column(col)) peaks[col] = std::max(peaks[col], std::abs(entry));
  }
  const double rounding = 64 * DBL_EPSILON * std::ranges::max(peaks);
  for (size_t col = 0; col < a.cols; ++col) {
    if (peaks[col] < rounding) std::ranges::fill(a.column(col), 0);
  }
}

}  // namespace

Array OperatorKind::entries() const {
  constexpr size_t kTile = 16;
  const auto [rows, cols, group] = shape_;
  const bool by_rows = rows < cols;  // whichever takes fewer products
  const Array lines(Layout{std::max(rows, cols), std::min(rows, cols), group == 2});
  parallel_blocks(lines.cols(), kTile, [&](size_t first, size_t count) {
    Matrix<double> units(lines.cols() * group, count);
    Matrix<double> images(lines.rows() * group, count);
    for (size_t i = 0; i < count; ++i) units((first + i) * group, i) = 1;
    multiply(Product<double>{by_rows ? Transpose::yes : Transpose::no, units, images});
    copy(images.view(), lines.reals<double>().columns(first, count));
  });
  Array a = by_rows ? adjoint_of(lines) : lines;
  clear_rounding(a.reals<double>());
  return a;
}

// For random signs g, the mean of |aⱼᴴg|² is ‖aⱼ‖² (Hutchinson, 1989).
std::vector<double> OperatorKind::norms() const {
  constexpr size_t kProbes = 32;  // for norms within about an eighth
  const auto [rows, cols, group] = shape_;
  Matrix<double> signs(rows * group, 1);
  Matrix<double> image(cols * group, 1);
  std::vector<double> norms(cols);
  Random random(0, Stream::probes);
  double unit = 0;  // keeps the squares in range
  for (size_t probe = 0; probe < kProbes; ++probe) {
    for (double& sign : signs.column(0)) sign = random.sign();
    multiply(Product<double>{Transpose::yes, signs, image});
    if (probe == 0) {
      for (const double entry : image.column(0)) unit = std::max({unit, std::abs(entry), DBL_MIN});
    }
    for (size_t i = 0; i < cols * group; ++i) norms[i / group] += std::pow(image(i, 0) / unit, 2);
  }
  for (double& norm : norms) norm = unit * std::sqrt(norm / static_cast<double>(kProbes * group));
  return norms;
}

ProductColumns::ProductColumns(const OperatorKind& kind, std::span<const double> norms)
    : Columns(kind.shape().rows * kind.shape().group, kind.shape().cols * kind.shape().group,
              kind.shape().group),
      kind_(kind),
      norms_(cols()) {
  for (size_t j = 0; j < norms.size(); ++j) std::fill_n(&norms_[j * group()], group(), norms[j]);
}

void ProductColumns::apply(std::span<const double> x, std::span<double> out) const {
  kind_.multiply(Product<double>{Transpose::no, as_tile(x), as_tile(out)});
}

void ProductColumns::correlate(std::span<const double* const> in,
                               std::span<double* const> out) const {
  parallel_for(in.size(), [&](size_t i) {
    kind_.multiply(Product<double>{Transpose::yes, as_tile(std::span(in[i], rows())),
                                   as_tile(std::span(out[i], cols()))});
  });
}

}  // namespace stela
