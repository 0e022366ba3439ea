#include "base/shape.hpp"

#include <algorithm>
#include <functional>

namespace stela {

std::string shape_text(std::span<const std::size_t> shape) {
  std::string text;
  for (const std::size_t length : shape) text += (text.empty() ? "" : "×") + std::to_string(length);
  return text.empty() ? "scalar" : text;
}

std::size_t entry_count(std::span<const std::size_t> shape) {
  return std::ranges::fold_left(shape, 1UZ, std::multiplies());
}

double claimed_entries(std::span<const std::size_t> shape) {
  return std::ranges::fold_left(shape, 1.0, std::multiplies());
}

}  // namespace stela
