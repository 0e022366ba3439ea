#include "linalg/single.hpp"

#include <cblas.h>

#include <armadillo>

#include "base/blas.hpp"
#include "base/threads.hpp"

namespace stela {
namespace {

constexpr size_t kBlock = 256;

/// Copies the entries below the diagonal, in `count` columns from `first`, to their mirror images.
void mirror(View<float> square, size_t first, size_t count) {
  constexpr size_t kRun = padded<float>(1);
  for (size_t top = first; top < square.rows; top += kRun) {
    for (size_t col = first; col < first + count; ++col) {
      for (size_t row = std::max(top, col + 1); row < std::min(top + kRun, square.rows); ++row)
        square(col, row) = square(row, col);
    }
  }
}

/// a·b, with either transposed first if asked.
Array multiply(const Array& a, bool flip_a, const Array& b, bool flip_b, bool symmetric) {
  const View<float> left = a.reals<float>();
  const View<float> right = b.reals<float>();
  const Array result(Layout{flip_a ? left.cols : left.rows, flip_b ? right.rows : right.cols, false,
                            Precision::f32});
  const View<float> out = result.reals<float>();
  const auto whole = [](size_t count) { return static_cast<int>(count); };
  parallel_blocks(out.cols, kBlock, [&](size_t first, size_t count) {
    const size_t top = symmetric ? first : 0;
    cblas_sgemm(CblasColMajor, flip_a ? CblasTrans : CblasNoTrans,
                flip_b ? CblasTrans : CblasNoTrans, whole(out.rows - top), whole(count),
                whole(flip_a ? left.rows : left.cols), 1, flip_a ? &left(0, top) : &left(top, 0),
                whole(left.stride), flip_b ? &right(first, 0) : &right(0, first),
                whole(right.stride), 0, &out(top, first), whole(out.stride));
    if (symmetric) mirror(out, first, count);
  });
  return result;
}

}  // namespace

Array single_product(const Array& a, const Array& b, bool symmetric) {
  const BlasScope blas;
  return multiply(a, false, b, false, symmetric);
}

double single_coherence(const Array& a) {
  const BlasScope blas;
  std::vector<float> largest(divide_up(a.cols(), kBlock));
  parallel_blocks(a.cols(), kBlock, [&](size_t first, size_t count) {
    const Array strip =
        multiply(a.columns(first, a.cols() - first), true, a.columns(first, count), false, false);
    arma::fmat products(strip.reals<float>().data, strip.rows(), count, false, true);
    products.diag().zeros();
    largest[first / kBlock] = std::max(products.max(), -products.min());
  });
  return std::ranges::max(largest);
}

Array single_inverse(const Array& a, double epsilon) {
  if (a.rows() > a.cols()) return {};
  const BlasScope blas;
  const Array square = multiply(a, false, a, true, true);
  arma::fmat matrix(square.reals<float>().data, a.rows(), a.rows(), false, true);
  matrix.diag() += static_cast<float>(epsilon);
  float reciprocal_condition = 0;
  if (!arma::inv_sympd(matrix, reciprocal_condition, matrix) || reciprocal_condition < 1e-4)
    return {};
  return multiply(a, true, square, false, false);
}

}  // namespace stela
