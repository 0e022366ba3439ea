#define STELA_REGISTER_BLOCKS
#include "linalg/paired.hpp"

#include <cmath>
#include <limits>
#include <tuple>

#include "linalg/simd.hpp"
#include "linalg/vectors.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/paired.cpp"
#include <hwy/foreach_target.h>

#include "linalg/block-inl.hpp"

#ifndef STELA_PAIRED_COMMON
#define STELA_PAIRED_COMMON
namespace stela {
namespace {

/// Half the usual panel, so that one of 250 columns stays in the L1 cache.
constexpr size_t kPairedRows = kPanelRows<float> / 2;

/// Columns go in groups of three runs. The first two runs are paired. The third is multiplied
/// plainly, which keeps the multipliers as busy as the adders.
constexpr size_t kRun = padded<float>(1);
constexpr size_t kGroup = 3 * kRun;

constexpr size_t grouped(size_t cols) { return cols - cols % kGroup; }

struct PairTerms {
  std::span<const float> of_rows;
  std::span<const float> of_signals;
  std::span<const float> signal_sizes;
};

/// The factor that brings a largest modulus to 1. It is finite for zero too.
float inverse_of(float size) { return 1 / std::max(size, std::numeric_limits<float>::min()); }

}  // namespace
}  // namespace stela
#endif

HWY_BEFORE_NAMESPACE();
namespace stela::HWY_NAMESPACE {

/// Writes in ⊙ sizes over its largest modulus. Returns the sum of its pairs' products, and that
/// modulus.
std::pair<float, float> prepare_factors(const float* in, std::span<const float> sizes,
                                        float* factors) {
  const Tag<float> d;
  const auto sized = [&](size_t i)
                         HWY_ATTR { return hn::Mul(hn::Load(d, in + i), hn::Load(d, &sizes[i])); };
  auto largest = hn::Zero(d);
  for (size_t i = 0; i < sizes.size(); i += kLanes<float>)
    largest = hn::Max(largest, hn::Abs(sized(i)));
  const float size = hn::GetLane(hn::MaxOfLanes(d, largest));
  const auto scale = hn::Set(d, inverse_of(size));
  for (size_t i = 0; i < sizes.size(); i += kLanes<float>)
    hn::Store(hn::Mul(sized(i), scale), d, factors + i);
  auto sum = hn::Zero(d);
  for (size_t first = 0; first < grouped(sizes.size()); first += kGroup) {
    for (size_t i = first; i < first + kRun; i += kLanes<float>)
      sum = hn::MulAdd(hn::Load(d, factors + i), hn::Load(d, factors + i + kRun), sum);
  }
  return {sum_of(sum), size};
}

/// Takes signals `Width` at a time from `left` on, and returns the first that is left over.
template <size_t Width>
size_t multiply_pairs(const Product<float>& product, size_t panel, View<const float> in,
                      const PairTerms& terms, size_t left) {
  constexpr size_t height = 2;
  constexpr size_t run = kRun * kPairedRows;
  const size_t next_panel = std::min(panel + 1, product.end_panel - 1);
  const size_t step = 3 * kPairedRows * Width / in.cols;  // through that, to fetch it meanwhile
  for (; left + Width <= in.cols; left += Width) {
    for (size_t row = 0; row < kPairedRows; row += height * kLanes<float>) {
      const size_t top = panel * kPairedRows + row;
      const float* ahead = &product.panels(left * product.panels.rows / in.cols, next_panel);
      Block<float, height, Width> block;
      for (size_t first = 0; first < grouped(in.rows); first += kGroup) {
        for (size_t k = first; k < first + kRun; ++k, ahead += step) {
          __builtin_prefetch(ahead, 0, 2);
          const float* column = &product.panels(k * kPairedRows + row, panel);
          const float* factors = &in(k, left);
          block.add_pair(column, column + run, factors, factors + kRun, in.stride);
          block.add(column + 2 * run, 0, factors + 2 * kRun, in.stride);
        }
      }
      for (size_t k = grouped(in.rows); k < in.rows; ++k)
        block.add(&product.panels(k * kPairedRows + row, panel), 0, &in(k, left), in.stride);
      block.correct(&terms.of_rows[top], &terms.of_signals[left], &terms.signal_sizes[left]);
      block.store(product, top, left);
    }
  }
  return left;
}

void multiply_paired(const Product<float>& product, View<const float> in, const PairTerms& terms) {
  for (size_t panel = product.first_panel; panel < product.end_panel; ++panel) {
    size_t left = multiply_pairs<8>(product, panel, in, terms, 0);
    left = multiply_pairs<4>(product, panel, in, terms, left);
    left = multiply_pairs<2>(product, panel, in, terms, left);
    multiply_pairs<1>(product, panel, in, terms, left);
  }
}

}  // namespace stela::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stela {

using V = Vectors<float>;

// Adding entries to factors would lose the smaller, so both are brought to a size near 1.
template <class From>
PairedMatrix::PairedMatrix(View<const From> matrix, Transpose transpose) {
  const bool flip = transpose == Transpose::yes;
  const size_t rows = flip ? matrix.cols : matrix.rows;
  const size_t cols = flip ? matrix.rows : matrix.cols;
  panels_.reshape(cols * kPairedRows, divide_up(rows, kPairedRows));
  column_sizes_.reset(cols);
  row_terms_.reset(panels_.cols() * kPairedRows);
  Matrix<float> recent(row_terms_.size(), 2 * kRun);
  for (size_t col = 0; col < cols; ++col) {
    const size_t place = col % kGroup;
    const std::span<float> column = recent.column(place % recent.cols());
    for (size_t row = 0; row < rows; ++row)
      column[row] = static_cast<float>(flip ? matrix(col, row) : matrix(row, col));
    column_sizes_[col] = V::max_norm(column, 1);
    V::combine(inverse_of(column_sizes_[col]), column, 0, column, column);
    if (col < grouped(cols) && place / kRun == 1) {
      const std::span<float> partner = recent.column(place - kRun);
      V::multiply(partner, column, partner);
      V::combine(1, row_terms_, 1, partner, row_terms_);
    }
    for (size_t panel = 0; panel < panels_.cols(); ++panel)
      std::copy_n(&column[panel * kPairedRows], kPairedRows, &panels_(col * kPairedRows, panel));
  }
}

template PairedMatrix::PairedMatrix(View<const float>, Transpose);
template PairedMatrix::PairedMatrix(View<const double>, Transpose);

void PairedMatrix::multiply(View<const float> in, View<float> out, View<const float> base,
                            float weight) const {
  if (in.cols == 0) return;
  thread_local Matrix<float> factors;
  thread_local Matrix<float> by_signal;
  factors.reshape(in.rows, in.cols);
  by_signal.reshape(in.cols, 2);
  for (size_t col = 0; col < in.cols; ++col) {
    std::tie(by_signal(col, 0), by_signal(col, 1)) =
        STELA_DISPATCH(prepare_factors)(&in(0, col), column_sizes_, &factors(0, col));
  }
  if (std::ranges::count(by_signal.column(1), 0) == std::ssize(by_signal.column(1)) && !base.data) {
    std::fill_n(out.data, out.stride * out.cols, 0);  // as in a first iteration
    return;
  }
  const PairTerms terms{row_terms_, by_signal.column(0), by_signal.column(1)};
  over_panels(panels_, [&, scaled = factors.view()](size_t first, size_t count) {
    STELA_DISPATCH(multiply_paired)
    ({panels_, first, first + count, out, base, weight}, scaled, terms);
  });
  for (size_t col = 0; col < out.cols; ++col)  // rounding leaves the padding just off zero
    std::fill(&out(out.rows, col), &out(padded<float>(out.rows), col), 0);
}

}  // namespace stela
#endif
