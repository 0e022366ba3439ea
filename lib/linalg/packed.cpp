#define STELA_REGISTER_BLOCKS
#include "linalg/packed.hpp"

#include "linalg/panels.hpp"
#include "linalg/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/packed.cpp"
#include <hwy/foreach_target.h>

#include "linalg/block-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stela::HWY_NAMESPACE {

/// As many vectors of rows as 32 registers allow, or 16.
template <class T>
constexpr size_t tallest_block(size_t width) {
  return sizeof(T) * kLanes<T> == 64 || width < 4 ? 4 : 2;
}

/// Takes signals `Width` at a time from `left` on, and returns the first that is left over.
template <class T, size_t Width, size_t Height = tallest_block<T>(Width)>
size_t multiply_signals(const Product<T>& product, size_t panel, View<const T> in, size_t left) {
  for (; left + Width <= in.cols; left += Width) {
    fetch_next_panel(product, panel, left, Width);
    for (size_t row = 0; row < kPanelRows<T>; row += Height * kLanes<T>) {
      const size_t top = panel * kPanelRows<T> + row;
      if (top >= padded<T>(product.out.rows)) break;
      const T* column = &product.panels(row, panel);
      Block<T, Height, Width> block;
      for (size_t k = 0; k < in.rows; ++k)
        block.add(column + k * kPanelRows<T>, 0, &in(k, left), in.stride);
      block.store(product, top, left);
    }
  }
  return left;
}

template <class T>
void multiply_dense(const Product<T>& product, View<const T> in) {
  for (size_t panel = product.first_panel; panel < product.end_panel; ++panel) {
    const bool low = product.out.rows <= panel * kPanelRows<T> + 2 * kLanes<T>;
    size_t left = low ? multiply_signals<T, 6, 2>(product, panel, in, 0)
                      : multiply_signals<T, 6>(product, panel, in, 0);
    left = multiply_signals<T, 4>(product, panel, in, left);
    left = multiply_signals<T, 2>(product, panel, in, left);
    multiply_signals<T, 1>(product, panel, in, left);
  }
}

/// Takes panels `Panels` at a time from `panel` on, and returns the first that is left over. It
/// goes through them in slices that stay in the L1 cache for all the signals, and meanwhile fetches
/// the next slice. The sums are the same for any slicing.
template <class T, size_t Panels>
size_t multiply_panels(const Product<T>& product, size_t panel, const SparseColumns<T>& in) {
  constexpr size_t height = std::min<size_t>(8, Panels * kPanelRows<T> / kLanes<T>);
  const size_t cols = product.cols();
  constexpr size_t kSliceCols = 144 / Panels;  // 36 KB
  // Fetching pays if the signals share each column, and slicing if each also has one entry in
  // seven.
  const size_t entries = in.size();
  const bool shared = entries >= 3 * cols;
  const size_t slices = shared && 7 * entries >= cols * in.cols() ? divide_up(cols, kSliceCols) : 1;
  const size_t width = divide_up(cols, slices);
  const size_t share = shared ? divide_up(width, in.cols()) : 0;  // that a signal fetches
  thread_local Matrix<T> partial_sums;
  thread_local Matrix<size_t> entries_done;
  partial_sums.reshape(Panels * kPanelRows<T>, in.cols());
  const View<T> partial = partial_sums;
  for (; panel + Panels <= product.end_panel; panel += Panels) {
    entries_done.reset(in.cols(), 1);
    const std::span<size_t> done = entries_done.column(0);
    const View<const T> panels = product.panels.columns(panel, Panels);
    for (size_t end = width; end < cols + width; end += width) {
      const size_t next = end < cols ? panel : panel + Panels;
      const View<const T> coming =
          product.panels.columns(next, std::min(Panels, product.end_panel - next));
      const size_t from = end < cols ? end : 0;
      for (size_t col = 0; col < in.cols(); ++col) {
        fetch(coming, (from + col * share) * kPanelRows<T>,
              std::min(from + (col + 1) * share, cols) * kPanelRows<T>);
        const auto indices = in.indices(col);
        const T* values = in.values(col).data();
        size_t k = 0;
        for (size_t row = 0; row < partial.rows; row += height * kLanes<T>) {
          Block<T, height, 1> block;
          if (end > width) block.resume(&partial(row, col));
          for (k = done[col]; k < indices.size() && indices[k] < end; ++k) {
            block.add(&panels(indices[k] * kPanelRows<T> + row, 0), panels.stride, values + k, 0);
          }
          if (end < cols) {
            block.suspend(&partial(row, col));
          } else {
            block.store(product, panel * kPanelRows<T> + row, col);
          }
        }
        done[col] = k;
      }
    }
  }
  return panel;
}

/// Eight sums at a time hide the latency of a multiply-add. The widest vectors take two panels.
template <class T>
void multiply_sparse(const Product<T>& product, const SparseColumns<T>& in) {
  size_t panel = product.first_panel;
  if constexpr (kPanelRows<T> < 8 * kLanes<T>) panel = multiply_panels<T, 2>(product, panel, in);
  if (panel < product.end_panel) multiply_panels<T, 1>(product, panel, in);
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
void PackedMatrix<T>::multiply(View<const T> in, View<T> out, View<const T> base, T weight,
                               const SparseColumns<T>* listed) const {
  if (in.cols == 0) return;
  // A list costs a load for each multiplication, where all entries cost one for six.
  if (const auto* entries = worth_listing(in, listed, 0.375))
    return multiply(*entries, out, base, weight);
  over_panels(panels_, [&](size_t first, size_t count) {
    STELA_DISPATCH(multiply_dense<T>)({panels_, first, first + count, out, base, weight}, in);
  });
}

template <class T>
void PackedMatrix<T>::multiply(const SparseColumns<T>& in, View<T> out, View<const T> base,
                               T weight) const {
  over_panels(panels_, [&](size_t first, size_t count) {
    STELA_DISPATCH(multiply_sparse<T>)({panels_, first, first + count, out, base, weight}, in);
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
