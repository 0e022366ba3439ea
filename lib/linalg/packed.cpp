#include "linalg/packed.hpp"

#include "base/threads.hpp"
#include "linalg/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/packed.cpp"
#include <hwy/foreach_target.h>

#include "linalg/lanes-inl.hpp"

#ifndef STELA_PACKED_COMMON
#define STELA_PACKED_COMMON
namespace stela {
namespace {

/// Rows in a panel. A panel stores its part of each column in turn, so a product streams it.
template <class T>
constexpr size_t kPanelRows = 4 * kAlignment / sizeof(T);

/// One product, over some of the panels.
template <class T>
struct Product {
  View<const T> panels;
  size_t first_panel;
  size_t end_panel;
  View<T> out;
  View<const T> base;
  T weight;
};

}  // namespace
}  // namespace stela
#endif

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

  /// Adds a piece of a column, times factors[signal·stride] for each signal.
  HWY_INLINE void add(const T* column, const T* factors, size_t stride) {
#pragma GCC unroll 6
    for (size_t signal = 0; signal < Width; ++signal) {
      const auto factor = hn::Set(Tag<T>(), factors[signal * stride]);
#pragma GCC unroll 8
      for (size_t v = 0; v < Height; ++v) {
        auto& sum = sums_[signal * Height + v];
        sum = hn::MulAdd(hn::Load(Tag<T>(), column + v * kLanes<T>), factor, sum);
      }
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

/// Takes signals `Width` at a time from `left` on, and returns the first that is left over.
template <class T, size_t Width>
size_t multiply_signals(const Product<T>& product, size_t panel, View<const T> in, size_t left) {
  constexpr size_t height =
      sizeof(T) * kLanes<T> == 64 || Width < 4 ? 4 : 2;  // 32 registers, or 16
  for (; left + Width <= in.cols; left += Width) {
    for (size_t row = 0; row < kPanelRows<T>; row += height * kLanes<T>) {
      const size_t top = panel * kPanelRows<T> + row;
      if (top >= padded<T>(product.out.rows)) break;
      const T* column = &product.panels(row, panel);
      Block<T, height, Width> block;
      for (size_t k = 0; k < in.rows; ++k)
        block.add(column + k * kPanelRows<T>, &in(k, left), in.stride);
      block.store(product, top, left);
    }
  }
  return left;
}

template <class T>
void multiply_dense(const Product<T>& product, View<const T> in) {
  for (size_t panel = product.first_panel; panel < product.end_panel; ++panel) {
    size_t left = multiply_signals<T, 6>(product, panel, in, 0);
    left = multiply_signals<T, 4>(product, panel, in, left);
    left = multiply_signals<T, 2>(product, panel, in, left);
    multiply_signals<T, 1>(product, panel, in, left);
  }
}

/// Goes through a panel in slices that stay in the L1 cache for all the signals. `ends` has, for
/// each slice in turn, where each signal's list leaves it; `partial` keeps the sums in between.
template <class T>
void multiply_sparse(const Product<T>& product, const SparseColumns<T>& in,
                     View<const std::uint32_t> ends, View<T> partial) {
  constexpr size_t height = std::min<size_t>(8, kPanelRows<T> / kLanes<T>);
  for (size_t panel = product.first_panel; panel < product.end_panel; ++panel) {
    for (size_t slice = 0; slice < ends.cols; ++slice) {
      for (size_t col = 0; col < in.cols(); ++col) {
        const std::uint32_t* indices = in.indices(col).data();
        const T* values = in.values(col).data();
        const size_t end = ends(col, slice);
        for (size_t row = 0; row < kPanelRows<T>; row += height * kLanes<T>) {
          const T* columns = &product.panels(row, panel);
          Block<T, height, 1> block;
          if (slice > 0) block.resume(&partial(row, col));
          for (size_t k = slice > 0 ? ends(col, slice - 1) : 0; k < end; ++k) {
            block.add(columns + size_t{indices[k]} * kPanelRows<T>, values + k, 0);
          }
          if (slice + 1 < ends.cols) {
            block.suspend(&partial(row, col));
          } else {
            block.store(product, panel * kPanelRows<T> + row, col);
          }
        }
      }
    }
  }
}

/// For one signal. `sums` is zeros, with a vector for each listed entry.
template <class T>
void add_transposed_at(View<const T> panels, std::span<const std::uint32_t> indices,
                       std::span<const T> in, T* sums, std::span<T> out) {
  const Tag<T> d;
  constexpr size_t height = std::min<size_t>(8, kPanelRows<T> / kLanes<T>);
  for (size_t top = 0; top < in.size(); top += height * kLanes<T>) {
    hn::Vec<Tag<T>> part[height];
#pragma GCC unroll 8
    for (size_t v = 0; v < height; ++v) {
      const size_t row = top + v * kLanes<T>;
      part[v] = row < in.size() ? hn::Load(d, &in[row]) : hn::Zero(d);
    }
    const T* columns = &panels(top % kPanelRows<T>, top / kPanelRows<T>);
    for (size_t k = 0; k < indices.size(); ++k) {
      const T* column = columns + size_t{indices[k]} * kPanelRows<T>;
      auto sum = hn::Load(d, sums + k * kLanes<T>);
#pragma GCC unroll 8
      for (size_t v = 0; v < height; ++v)
        sum = hn::MulAdd(hn::Load(d, column + v * kLanes<T>), part[v], sum);
      hn::Store(sum, d, sums + k * kLanes<T>);
    }
  }
  for (size_t k = 0; k < indices.size(); ++k)
    out[indices[k]] += sum_of(hn::Load(d, sums + k * kLanes<T>));
}

}  // namespace stela::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stela {
namespace {

constexpr size_t kWorthSharing = 1 << 18;  // entries of a matrix

/// Runs task(first, count) over the panels, on several threads if the matrix is large.
template <class T, class Task>
void over_panels(const Matrix<T>& panels, const Task& task) {
  if (panels.rows() * panels.cols() <= kWorthSharing) return task(0, panels.cols());
  parallel_blocks(panels.cols(), divide_up(kWorthSharing / 4, panels.rows()), std::cref(task));
}

/// A sparse product loads a vector for each multiplication, so it pays below a third or so.
template <class T>
bool looks_sparse(View<const T> in) {
  const auto sample = in.column(in.cols / 2);
  return 3 * static_cast<size_t>(std::count(sample.begin(), sample.end(), T{})) > 2 * in.rows;
}

/// For each slice of the columns, where each list leaves it. Slicing pays only if enough signals
/// share a slice and each has several entries in it; the sums are the same either way.
template <class T>
void find_slice_ends(const SparseColumns<T>& in, size_t cols, Matrix<std::uint32_t>& ends) {
  constexpr size_t kSliceCols = 144;  // 36 KB of a panel
  size_t entries = 0;
  for (size_t col = 0; col < in.cols(); ++col) entries += in.indices(col).size();
  const bool pays = entries >= 3 * cols && entries * kSliceCols >= 20 * cols * in.cols();
  const size_t slices = pays ? divide_up(cols, kSliceCols) : 1;
  ends.reshape(in.cols(), slices);
  for (size_t col = 0; col < in.cols(); ++col) {
    const auto indices = in.indices(col);
    auto end = indices.begin();
    for (size_t slice = 0; slice < slices; ++slice) {
      const size_t limit = (slice + 1) * cols / slices;
      end = limit < cols ? std::lower_bound(end, indices.end(), limit) : indices.end();
      ends(col, slice) = static_cast<std::uint32_t>(end - indices.begin());
    }
  }
}

}  // namespace

template <class T>
template <class From>
void PackedMatrix<T>::assign(View<const From> matrix, Transpose transpose) {
  const bool flip = transpose == Transpose::yes;
  rows_ = flip ? matrix.cols : matrix.rows;
  cols_ = flip ? matrix.rows : matrix.cols;
  panels_.reshape(cols_ * kPanelRows<T>, divide_up(rows_, kPanelRows<T>));
  over_panels(panels_, [&](size_t first, size_t count) {
    for (size_t panel = first; panel < first + count; ++panel) {
      const size_t top = panel * kPanelRows<T>;
      const size_t height = std::min(kPanelRows<T>, rows_ - top);
      for (size_t col = 0; col < cols_; ++col) {
        T* piece = &panels_(col * kPanelRows<T>, panel);
        if (flip) {
          for (size_t row = 0; row < height; ++row)
            piece[row] = static_cast<T>(matrix(col, top + row));
        } else {
          std::copy_n(&matrix(top, col), height, piece);
        }
        std::fill(piece + height, piece + kPanelRows<T>, T{});
      }
    }
  });
}

template <class T>
void PackedMatrix<T>::multiply(View<const T> in, View<T> out, View<const T> base, T weight) const {
  if (in.cols == 0) return;
  if (looks_sparse(in)) {
    thread_local SparseColumns<T> entries;
    entries.reshape(in.rows, in.cols);
    for (size_t col = 0; col < in.cols; ++col) entries.gather(col, in.column(col));
    return multiply(entries, out, base, weight);
  }
  over_panels(panels_, [&](size_t first, size_t count) {
    STELA_DISPATCH(multiply_dense<T>)({panels_, first, first + count, out, base, weight}, in);
  });
}

template <class T>
void PackedMatrix<T>::multiply(const SparseColumns<T>& in, View<T> out, View<const T> base,
                               T weight) const {
  thread_local Matrix<std::uint32_t> slice_ends;
  find_slice_ends(in, cols_, slice_ends);
  over_panels(panels_, [&, ends = slice_ends.view()](size_t first, size_t count) {
    thread_local Matrix<T> partial;
    partial.reshape(kPanelRows<T>, in.cols());
    STELA_DISPATCH(multiply_sparse<T>)
    ({panels_, first, first + count, out, base, weight}, in, ends, partial);
  });
}

template <class T>
void PackedMatrix<T>::add_transposed_at(const SparseColumns<T>& where, View<const T> in,
                                        View<T> out) const {
  thread_local Matrix<T> sums;
  for (size_t col = 0; col < in.cols; ++col) {
    sums.reset(padded<T>(1), where.indices(col).size());
    STELA_DISPATCH(add_transposed_at<T>)
    (panels_, where.indices(col), in.column(col), sums.view().data, out.column(col));
  }
}

template class PackedMatrix<float>;
template class PackedMatrix<double>;
template void PackedMatrix<float>::assign(View<const float>, Transpose);
template void PackedMatrix<float>::assign(View<const double>, Transpose);
template void PackedMatrix<double>::assign(View<const float>, Transpose);
template void PackedMatrix<double>::assign(View<const double>, Transpose);

}  // namespace stela
#endif
