#include "linalg/sparse.hpp"

#include "linalg/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/sparse.cpp"
#include <hwy/foreach_target.h>

#include "linalg/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stela::HWY_NAMESPACE {

template <class T>
size_t gather(std::span<const T> x, T cut, size_t group, typename SparseColumns<T>::Index* indices,
              T* values) {
  const Tag<T> d;
  const hn::RebindToSigned<Tag<T>> whole;
  auto positions = hn::Iota(whole, 0);
  size_t count = 0;
  for (size_t i = 0; i < x.size(); i += kLanes<T>) {
    const auto above = hn::Gt(load_moduli(x.data(), i, group), hn::Set(d, cut));
    // CompressStore would use an instruction that takes a hundred cycles on some CPUs.
    hn::StoreU(hn::Compress(positions, hn::RebindMask(whole, above)), whole, indices + count);
    hn::StoreU(hn::Compress(hn::Load(d, x.data() + i), above), d, values + count);
    count += hn::CountTrue(d, above);
    positions = hn::Add(positions, hn::Set(whole, kLanes<T>));
  }
  for (size_t i = 0; i < padded<T>(1); i += kLanes<T>)
    hn::StoreU(hn::Zero(d), d, values + count + i);
  return count;
}

}  // namespace stela::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stela {

template <class T>
void SparseColumns<T>::reshape(size_t rows, size_t cols) {
  const size_t room = rows + padded<T>(1);  // whole vectors are stored at the end of a list
  counts_.assign(cols, 0);
  indices_.reshape(room, cols);
  values_.reshape(room, cols);
}

template <class T>
void SparseColumns<T>::gather(size_t col, std::span<const T> x, T cut, size_t group) {
  counts_[col] =
      STELA_DISPATCH(gather<T>)(x, std::max<T>(cut, 0), group, &indices_(0, col), &values_(0, col));
}

template class SparseColumns<float>;
template class SparseColumns<double>;

}  // namespace stela
#endif
