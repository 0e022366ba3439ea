// The register block of the packed products. Compiled once per target, like lanes-inl.hpp.
#if defined(STELA_LINALG_BLOCK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef STELA_LINALG_BLOCK_INL
#undef STELA_LINALG_BLOCK_INL
#else
#define STELA_LINALG_BLOCK_INL
#endif

#include "linalg/lanes-inl.hpp"
#include "linalg/panels.hpp"

HWY_BEFORE_NAMESPACE();
namespace stela::HWY_NAMESPACE {

/// Sums for `Height` vectors of rows and `Width` signals, small enough to stay in registers.
template <class T, size_t Height, size_t Width>
class Block {
 public:
  HWY_INLINE Block() {
#pragma GCC unroll 24
    for (auto& sum : sums_) sum = hn::Zero(Tag<T>());
  }

  /// Adds a piece of a column, times factors[signal·stride] for each signal. A piece taller than a
  /// panel goes on `next_panel` further.
  HWY_INLINE void add(const T* column, size_t next_panel, const T* factors, size_t stride) {
#pragma GCC unroll 8
    for (size_t signal = 0; signal < Width; ++signal) {
      const auto factor = hn::Set(Tag<T>(), factors[signal * stride]);
#pragma GCC unroll 8
      for (size_t v = 0; v < Height; ++v) {
        auto& sum = sums_[signal * Height + v];
        const size_t row = v * kLanes<T>;
        const T* piece = column + row / kPanelRows<T> * next_panel + row % kPanelRows<T>;
        sum = hn::MulAdd(hn::Load(Tag<T>(), piece), factor, sum);
      }
    }
  }

  /// Adds (u + g)·(v + f) for pieces u and v of two columns, and each signal's factors f and g.
  HWY_INLINE void add_pair(const T* u, const T* v, const T* f, const T* g, size_t stride) {
    const Tag<T> d;
#pragma GCC unroll 24
    for (size_t i = 0; i < Height * Width; ++i) {
      const size_t row = i % Height * kLanes<T>;
      const size_t signal = i / Height * stride;
      sums_[i] = hn::MulAdd(hn::Add(hn::Load(d, u + row), hn::Set(d, g[signal])),
                            hn::Add(hn::Load(d, v + row), hn::Set(d, f[signal])), sums_[i]);
    }
  }

  /// Subtracts an amount for each row and one for each signal, then scales each signal.
  HWY_INLINE void correct(const T* by_row, const T* by_signal, const T* scales) {
    const Tag<T> d;
#pragma GCC unroll 24
    for (size_t i = 0; i < Height * Width; ++i) {
      const auto rest = hn::Sub(sums_[i], hn::Load(d, by_row + i % Height * kLanes<T>));
      sums_[i] =
          hn::Mul(hn::Sub(rest, hn::Set(d, by_signal[i / Height])), hn::Set(d, scales[i / Height]));
    }
  }

  HWY_INLINE void suspend(T* sums) const {
#pragma GCC unroll 8
    for (size_t i = 0; i < Height * Width; ++i) hn::Store(sums_[i], Tag<T>(), sums + i * kLanes<T>);
  }

  HWY_INLINE void resume(const T* sums) {
#pragma GCC unroll 8
    for (size_t i = 0; i < Height * Width; ++i) sums_[i] = hn::Load(Tag<T>(), sums + i * kLanes<T>);
  }

  HWY_INLINE void store(const Product<T>& product, size_t top, size_t left) const {
    const Tag<T> d;
    const View<T> out = product.out;
    const View<const T> base = product.base;
    const auto weight = hn::Set(d, product.weight);
#pragma GCC unroll 24
    for (size_t i = 0; i < Height * Width; ++i) {
      const size_t row = top + i % Height * kLanes<T>;
      const size_t col = left + i / Height;
      if (row >= padded<T>(out.rows)) continue;
      const auto sum =
          base.data ? hn::MulAdd(weight, hn::Load(d, &base(row, col)), sums_[i]) : sums_[i];
      hn::Store(sum, d, &out(row, col));
    }
  }

 private:
  hn::Vec<Tag<T>> sums_[Height * Width];
};

}  // namespace stela::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
