#pragma once

#include <functional>

#include "base/matrix.hpp"
#include "base/threads.hpp"

// How a PackedMatrix is laid out, shared among threads and brought into the cache.
namespace stela {

/// Rows in a panel. A panel stores its part of each column in turn, so a product streams it.
template <class T>
constexpr size_t kPanelRows = 4 * kAlignment / sizeof(T);

/// One product, over some of the panels.
template <class T, class Entry = T>
struct Product {
  View<const Entry> panels;
  size_t first_panel;
  size_t end_panel;
  View<T> out;
  View<const T> base;
  T weight;

  size_t cols() const { return panels.rows / kPanelRows<T>; }
};

/// Runs task(first, count) over the panels, on several threads if the matrix is large.
template <class T, class Task>
void over_panels(const Matrix<T>& panels, const Task& task) {
  constexpr size_t kWorthSharing = 1 << 18;  // entries
  if (panels.rows() * panels.cols() <= kWorthSharing) return task(0, panels.cols());
  // In pairs, as the sparse product takes them.
  parallel_blocks(panels.cols(), 2 * divide_up(kWorthSharing / 8, panels.rows()), std::cref(task));
}

/// Asks for a stretch of each panel to be brought to the L2 cache.
template <class T>
inline void fetch(View<const T> panels, size_t first, size_t end) {
  for (size_t i = first; i < end; i += padded<T>(1)) {
    for (size_t panel = 0; panel < panels.cols; ++panel)
      __builtin_prefetch(&panels(i, panel), 0, 2);
  }
}

/// Fetches the share of the next panel that falls to `count` signals from `first`, in a tile that
/// is wide enough to hide the wait.
template <class T>
inline void fetch_next_panel(const Product<T>& product, size_t panel, size_t first, size_t count) {
  const size_t signals = product.out.cols;
  if (panel + 1 == product.end_panel || signals < product.cols() / 4) return;
  fetch(product.panels.columns(panel + 1, 1), first * product.cols() / signals * kPanelRows<T>,
        (first + count) * product.cols() / signals * kPanelRows<T>);
}

}  // namespace stela
