#include "base/transpose.hpp"

#include <cstring>
#include <vector>

namespace stela {
namespace {

/// Calls `action` with the size of an entry as a constant, so that copying one is one move.
template <class Action>
void with_entry_bytes(const Array& array, Action action) {
  const size_t bytes = Layout{1, 1, array.complex(), array.precision()}.bytes();
  if (bytes == 4) return action(std::integral_constant<size_t, 4>());
  if (bytes == 8) return action(std::integral_constant<size_t, 8>());
  action(std::integral_constant<size_t, 16>());
}

/// For each place in Fortran order, the place of that entry in C order.
std::vector<size_t> c_places(std::span<const size_t> axes, size_t entries) {
  std::vector<size_t> places{0};
  places.reserve(entries);
  size_t stride = entries;
  for (const size_t length : axes) {
    stride /= length;
    const size_t known = places.size();
    for (size_t step = 1; step < length; ++step) {
      for (size_t i = 0; i < known; ++i) places.push_back(places[i] + step * stride);
    }
  }
  return places;
}

}  // namespace

void transpose_into(const Array& strip, const Array& into, size_t top) {
  const size_t length = strip.rows();
  const size_t height = into.rows();
  with_entry_bytes(strip, [&](auto entry) {
    for (size_t first = 0; first < strip.cols(); first += kTransposedTogether) {
      const size_t count = std::min(kTransposedTogether, strip.cols() - first);
      const std::byte* from = strip.data() + first * length * entry;
      std::byte* to = into.data() + (top + first) * entry;
      for (size_t col = 0; col < length; ++col) {
        // The processor does not foresee writes a whole column apart.
        const std::byte* ahead = to + std::min(col + 8, length - 1) * height * entry;
        for (size_t byte = 0; byte < count * entry; byte += kAlignment)
          __builtin_prefetch(ahead + byte, 1);
        for (size_t row = 0; row < count; ++row) {
          std::memcpy(to + (col * height + row) * entry, from + (row * length + col) * entry,
                      entry);
        }
      }
    }
  });
}

Array to_fortran_order(const Array& columns, std::span<const size_t> axes) {
  if (axes.size() < 2 || columns.layout().bytes() == 0) return columns;
  const std::vector<size_t> places = c_places(axes, columns.rows());
  Array result(columns.layout());
  with_entry_bytes(columns, [&](auto entry) {
    std::byte* to = result.data();
    for (size_t col = 0; col < columns.cols(); ++col) {
      const std::byte* from = columns.data() + col * columns.rows() * entry;
      for (const size_t place : places) to = std::copy_n(from + place * entry, entry(), to);
    }
  });
  return result;
}

}  // namespace stela
