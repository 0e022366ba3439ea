#define STELA_REGISTER_BLOCKS
#include "linalg/gathered.hpp"

#include "base/threads.hpp"
#include "linalg/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/gathered.cpp"
#include <hwy/foreach_target.h>

#include "linalg/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stela::HWY_NAMESPACE {

// Columns have no padding, so the last vector of each overlaps the one before it. Columns shorter
// than a vector go one lane at a time.
using OneLane = hn::CappedTag<double, 1>;

/// A block of kLeft×kRight products, held in registers.
template <class D, size_t kLeft, size_t kRight>
HWY_INLINE void product_block(const double* const* left, const double* const* right, size_t length,
                              double* const* out, size_t first) {
  const D d;
  constexpr size_t lanes = hn::MaxLanes(D());
  hn::Vec<D> sums[kLeft * kRight];
  HWY_UNROLL(16)
  for (auto& sum : sums) sum = hn::Zero(d);
  const auto accumulate = [&](size_t row, auto trim) HWY_ATTR {
    HWY_UNROLL(16)
    for (size_t k = 0; k < kLeft * kRight; ++k) {
      sums[k] = hn::MulAdd(trim(hn::LoadU(d, left[k / kRight] + row)),
                           hn::LoadU(d, right[k % kRight] + row), sums[k]);
    }
  };
  size_t row = 0;
  for (; row + lanes < length; row += lanes) accumulate(row, [](auto v) HWY_ATTR { return v; });
  const auto repeated = hn::FirstN(d, row + lanes - length);
  accumulate(length - lanes, [&](auto v) HWY_ATTR { return hn::IfThenZeroElse(repeated, v); });
  HWY_UNROLL(16)
  for (size_t k = 0; k < kLeft * kRight; ++k) out[k % kRight][first + k / kRight] = sum_of(sums[k]);
}

template <class D, size_t kLeft>
HWY_INLINE void product_rows(ColumnList left, size_t first, ColumnList right, size_t length,
                             double* const* out) {
  size_t j = 0;
  if constexpr (hn::MaxLanes(D()) == 8) {  // with 32 registers
    for (; j + 4 <= right.size(); j += 4) {
      product_block<D, kLeft, 4>(&left[first], &right[j], length, out + j, first);
    }
  }
  for (; j + 2 <= right.size(); j += 2) {
    product_block<D, kLeft, 2>(&left[first], &right[j], length, out + j, first);
  }
  if (j < right.size()) product_block<D, kLeft, 1>(&left[first], &right[j], length, out + j, first);
}

template <class D>
void products_with(ColumnList left, size_t first, ColumnList right, size_t length,
                   double* const* out) {
  for (; first + 4 <= left.size(); first += 4) product_rows<D, 4>(left, first, right, length, out);
  for (; first < left.size(); ++first) product_rows<D, 1>(left, first, right, length, out);
}

/// The products of left[first] onwards.
void inner_products(ColumnList left, size_t first, ColumnList right, size_t length,
                    double* const* out) {
  constexpr size_t kCached = 16;  // columns of `right` that stay near while `left` streams by
  const auto products =
      length < kLanes<double> ? products_with<OneLane> : products_with<Tag<double>>;
  for (size_t j = 0; j < right.size(); j += kCached) {
    products(left, first, right.subspan(j, std::min(kCached, right.size() - j)), length, out + j);
  }
}

template <class D, size_t kVectors, size_t kOutputs = 1>
void combine_rows(ColumnList columns, const double* factors, size_t length, double* const* out) {
  const D d;
  constexpr size_t lanes = hn::MaxLanes(D());
  for (size_t next = 0; next < length; next += kVectors * lanes) {
    const size_t row = std::min(next, length - kVectors * lanes);
    hn::Vec<D> sums[kOutputs * kVectors];
    HWY_UNROLL(16)
    for (auto& sum : sums) sum = hn::Zero(d);
    for (size_t i = 0; i < columns.size(); ++i) {
      HWY_UNROLL(16)
      for (size_t k = 0; k < kOutputs * kVectors; ++k) {
        sums[k] = hn::MulAdd(hn::Set(d, factors[i * kOutputs + k / kVectors]),
                             hn::LoadU(d, columns[i] + row + k % kVectors * lanes), sums[k]);
      }
    }
    HWY_UNROLL(16)
    for (size_t k = 0; k < kOutputs * kVectors; ++k) {
      hn::StoreU(sums[k], d, out[k / kVectors] + row + k % kVectors * lanes);
    }
  }
}

void linear_combination(ColumnList columns, const double* factors, size_t length, double* out) {
  const size_t vectors = length / kLanes<double>;
  if (vectors >= 8) return combine_rows<Tag<double>, 8>(columns, factors, length, &out);
  if (vectors >= 2) return combine_rows<Tag<double>, 2>(columns, factors, length, &out);
  if (vectors == 1) return combine_rows<Tag<double>, 1>(columns, factors, length, &out);
  combine_rows<OneLane, 1>(columns, factors, length, &out);
}

void four_combinations(ColumnList columns, const double* factors, size_t length,
                       double* const* out) {
  constexpr size_t vectors = kLanes<double> == 8 ? 4 : 2;  // half of the registers hold sums
  if (length < vectors * kLanes<double>)
    return combine_rows<OneLane, 1, 4>(columns, factors, length, out);
  combine_rows<Tag<double>, vectors, 4>(columns, factors, length, out);
}

}  // namespace stela::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stela {

void inner_products(ColumnList left, ColumnList right, size_t length,
                    std::span<double* const> out) {
  constexpr size_t kWorkPerTask = 1 << 21;
  if (right.empty()) return;
  const size_t block = 16 * divide_up(kWorkPerTask / 16, length * right.size());
  parallel_blocks(left.size(), block, [&](size_t first, size_t count) {
    STELA_DISPATCH(inner_products)(left.first(first + count), first, right, length, out.data());
  });
}

void linear_combination(ColumnList columns, std::span<const double> factors,
                        std::span<double> out) {
  STELA_DISPATCH(linear_combination)(columns, factors.data(), out.size(), out.data());
}

void four_combinations(ColumnList columns, std::span<const double> factors, size_t length,
                       const std::array<double*, 4>& out) {
  STELA_DISPATCH(four_combinations)(columns, factors.data(), length, out.data());
}

}  // namespace stela
#endif
