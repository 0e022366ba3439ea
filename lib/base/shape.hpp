#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace stela {

/// The length of each axis of an array, as NumPy lists them.
using Shape = std::vector<std::size_t>;

/// A signal has up to three axes, and a batch of them one more.
inline constexpr std::size_t kMostAxes = 4;

/// "2×3×4".
std::string shape_text(std::span<const std::size_t> shape);
std::size_t entry_count(std::span<const std::size_t> shape);
/// The same for a shape that a file claims, whose product may overflow.
double claimed_entries(std::span<const std::size_t> shape);
/// All the axes but the last, along which the columns of a Reader lie.
inline std::span<const std::size_t> leading_axes(const Shape& shape) {
  return std::span(shape).first(shape.size() - 1);
}

}  // namespace stela
