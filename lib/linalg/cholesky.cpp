#include "linalg/cholesky.hpp"

#include <cmath>

#include "linalg/simd.hpp"
#include "linalg/vectors.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/cholesky.cpp"
#include <hwy/foreach_target.h>

#include "linalg/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stela::HWY_NAMESPACE {

constexpr size_t vector_holding(size_t row) { return row / kLanes<double> * kLanes<double>; }

void substitute_forward(View<const double> below, std::span<const double> diagonal, double* y) {
  const Tag<double> d;
  const size_t size = diagonal.size();
  for (size_t j = 0; j < size; ++j) {
    const auto solved = hn::Set(d, y[j] * (1 / diagonal[j]));  // the division need not wait for y
    for (size_t i = vector_holding(j + 1); i < size; i += kLanes<double>) {
      hn::Store(hn::NegMulAdd(solved, hn::Load(d, &below(i, j)), hn::Load(d, y + i)), d, y + i);
    }
  }
  for (size_t j = 0; j < size; ++j) y[j] /= diagonal[j];
  std::fill(y + size, y + padded<double>(size), 0);  // rows past the end of `below` are stale
}

void substitute_backward(View<const double> below, std::span<const double> diagonal, double* y) {
  const Tag<double> d;
  const size_t size = diagonal.size();
  for (size_t j = size; j-- > 0;) {
    auto sum = hn::Zero(d);
    // From the far end, whose entries have been known longest.
    for (size_t i = vector_holding(size - 1) + kLanes<double>; i > vector_holding(j + 1);) {
      i -= kLanes<double>;
      sum = hn::MulAdd(hn::Load(d, &below(i, j)), hn::Load(d, y + i), sum);
    }
    y[j] = (y[j] - sum_of(sum)) * (1 / diagonal[j]);
  }
}

/// Givens rotations that fold column `lost` into the columns after it.
void fold_column(View<double> below, std::span<double> diagonal, size_t lost) {
  const Tag<double> d;
  double* const spill = &below(0, lost);
  for (size_t j = lost + 1; j < diagonal.size(); ++j) {
    const double length = std::sqrt(diagonal[j] * diagonal[j] + spill[j] * spill[j]);
    const auto cosine = hn::Set(d, diagonal[j] / length);
    const auto sine = hn::Set(d, spill[j] / length);
    diagonal[j] = length;
    spill[j] = 0;
    for (size_t i = vector_holding(j + 1); i < diagonal.size(); i += kLanes<double>) {
      const auto kept = hn::Load(d, &below(i, j));
      const auto spilt = hn::Load(d, spill + i);
      hn::Store(hn::MulAdd(sine, spilt, hn::Mul(cosine, kept)), d, &below(i, j));
      hn::Store(hn::NegMulAdd(sine, kept, hn::Mul(cosine, spilt)), d, spill + i);
    }
  }
}

}  // namespace stela::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stela {

void Cholesky::append(std::span<double> coupling, double diagonal, double least_pivot) {
  const size_t row = size();
  make_room(below_, row + 1);
  solve_half(coupling);
  for (size_t col = 0; col < row; ++col) below_(row, col) = coupling[col];
  const double pivot = diagonal - Vectors<double>::dot(coupling, coupling);
  diagonal_.push_back(std::sqrt(std::max(pivot, least_pivot)));
}

void Cholesky::remove(size_t variable) {
  STELA_DISPATCH(fold_column)(below_, diagonal_, variable);
  for (size_t col = 0; col + 1 < size(); ++col) {
    const double* const from = &below_(0, col < variable ? col : col + 1);
    const size_t first = std::max(variable, col + 1);
    std::copy(from + first + 1, from + size(), &below_(first, col));
  }
  diagonal_.erase(diagonal_.begin() + static_cast<std::ptrdiff_t>(variable));
}

void Cholesky::solve_half(std::span<double> y) const {
  STELA_DISPATCH(substitute_forward)(below_, diagonal_, y.data());
}

void Cholesky::solve(std::span<double> y) const {
  solve_half(y);
  STELA_DISPATCH(substitute_backward)(below_, diagonal_, y.data());
}

}  // namespace stela
#endif
