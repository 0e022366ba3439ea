#include "linalg/sparse.hpp"

#include <array>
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

/// For each byte, the places of its bits that are set.
constexpr auto kSetBits = [] {
  std::array<std::array<std::uint8_t, 8>, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    for (unsigned rest = byte, i = 0; rest != 0; rest &= rest - 1)
      table[byte][i++] = static_cast<std::uint8_t>(std::countr_zero(rest));
  }
  return table;
}();

template <class T, size_t Group>
size_t gather_by_compression(std::span<const T> x, T cut, std::uint32_t* indices, T* values) {
  const Tag<T> d;
  const hn::Rebind<std::uint32_t, Tag<T>> whole;
  auto first = hn::Zero(whole);
  size_t count = 0;
  for (size_t i = 0; i < x.size(); i += kLanes<T>) {
    const auto part = hn::Load(d, &x[i]);
    const auto above = hn::Gt(load_moduli(x.data(), i, Group), hn::Set(d, cut));
    if constexpr (kLanes<T> == 16) {
      hn::StoreU(hn::Compress(part, above), d, values + count);
      const auto places = hn::Compress(hn::Iota(whole, 0), hn::RebindMask(whole, above));
      hn::StoreU(hn::Add(first, places), whole, indices + count);
    } else {  // where Highway 1.0 would copy a table of its own for each call
      std::uint8_t bits[8];
      hn::StoreMaskBits(d, above, bits);
      const hn::Rebind<std::uint8_t, Tag<T>> bytes;
      const auto places = hn::PromoteTo(whole, hn::LoadU(bytes, kSetBits[bits[0]].data()));
      hn::StoreU(hn::TableLookupLanes(part, hn::IndicesFromVec(d, places)), d, values + count);
      hn::StoreU(hn::Add(first, places), whole, indices + count);
    }
    count += hn::CountTrue(d, above);
    first = hn::Add(first, hn::Set(whole, kLanes<T>));
  }
  return count;
}

template <class T>
size_t gather(std::span<const T> x, T cut, size_t group, std::uint32_t* indices, T* values) {
  size_t count = 0;
  if constexpr (std::is_same_v<T, float> && kLanes<T> >= 8) {
    count = group == 1 ? gather_by_compression<T, 1>(x, cut, indices, values)
                       : gather_by_compression<T, 2>(x, cut, indices, values);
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
