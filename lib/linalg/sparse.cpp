#include "linalg/sparse.hpp"

#include <bit>

#include "linalg/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/sparse.cpp"
#include <hwy/foreach_target.h>

#include "linalg/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stela::HWY_NAMESPACE {

constexpr size_t kIndicesAtOnce = 8;

/// A bit for each of the reals from x[first] to x[end - 1], set if its modulus exceeds `cut`.
template <class T>
HWY_INLINE std::uint64_t bits_above(const T* x, size_t first, size_t end, T cut, size_t group) {
  const Tag<T> d;
  std::uint64_t word = 0;
#pragma GCC unroll 8
  for (size_t i = first; i < end; i += kLanes<T>) {
    std::uint8_t bytes[8] = {};
    hn::StoreMaskBits(d, hn::Gt(load_moduli(x, i, group), hn::Set(d, cut)), bytes);
    word |= static_cast<std::uint64_t>(bytes[0] | bytes[1] << 8) << (i - first);
  }
  return word;
}

template <class T>
size_t gather_by_bits(std::span<const T> x, T cut, size_t group, std::uint32_t* indices,
                      T* values) {
  size_t count = 0;
  for (size_t first = 0; first < x.size(); first += 64) {
    std::uint64_t word = first + 64 <= x.size()
                             ? bits_above(x.data(), first, first + 64, cut, group)
                             : bits_above(x.data(), first, x.size(), cut, group);
    std::uint32_t* next = indices + count;
    count += std::popcount(word);
    // Writing a fixed number, wanted or not, costs less than a mispredicted branch.
    do {
#pragma GCC unroll 8
      for (size_t i = 0; i < kIndicesAtOnce; ++i, word &= word - 1)
        *next++ = static_cast<std::uint32_t>(first + std::countr_zero(word));
    } while (word != 0);
  }
  for (size_t i = 0; i < count; ++i) values[i] = x[indices[i]];
  return count;
}

template <class T>
size_t gather_by_compression(std::span<const T> x, T cut, size_t group, std::uint32_t* indices,
                             T* values) {
  const Tag<T> d;
  const hn::RebindToUnsigned<Tag<T>> whole;
  auto positions = hn::Iota(whole, 0);
  size_t count = 0;
  for (size_t i = 0; i < x.size(); i += kLanes<T>) {
    const auto above = hn::Gt(load_moduli(x.data(), i, group), hn::Set(d, cut));
    hn::StoreU(hn::Compress(hn::Load(d, &x[i]), above), d, values + count);
    hn::StoreU(hn::Compress(positions, hn::RebindMask(whole, above)), whole, indices + count);
    count += hn::CountTrue(d, above);
    positions = hn::Add(positions, hn::Set(whole, kLanes<T>));
  }
  return count;
}

template <class T>
size_t gather(std::span<const T> x, T cut, size_t group, std::uint32_t* indices, T* values) {
  size_t count = 0;
  // Highway compresses in one instruction only for sixteen lanes; fewer go through a table.
  if constexpr (kLanes<T> == 16) {
    count = gather_by_compression(x, cut, group, indices, values);
  } else {
    count = gather_by_bits(x, cut, group, indices, values);
  }

  for (size_t i = 0; i < padded<T>(1); i += kLanes<T>)
    hn::StoreU(hn::Zero(Tag<T>()), Tag<T>(), values + count + i);
  return count;
}

}  // namespace stela::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stela {

template <class T>
void SparseColumns<T>::reshape(size_t rows, size_t cols) {
  const size_t room = rows + padded<T>(1);  // gather() writes past the end of a list
  counts_.assign(cols, 0);
  indices_.reshape(room, cols);
  values_.reshape(room, cols);
}

template <class T>
void SparseColumns<T>::gather(size_t col, std::span<const T> x, T cut, size_t group) {
  counts_[col] =
      STELA_DISPATCH(gather<T>)(x, std::max<T>(cut, 0), group, &indices_(0, col), &values_(0, col));
  fetch(col + 1, counts_[col] + 2 * padded<T>(1));
}

template <class T>
void SparseColumns<T>::fetch(size_t col, size_t count) const {
  if (col >= cols()) return;
  for (size_t i = 0; i < std::min(count, values_.rows()); i += padded<T>(1)) {
    __builtin_prefetch(&indices_.column(col)[i]);
    __builtin_prefetch(&values_.column(col)[i]);
  }
}

template class SparseColumns<float>;
template class SparseColumns<double>;

}  // namespace stela
#endif
