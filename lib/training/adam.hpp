#pragma once

#include <cstddef>

namespace stela {

/// One step of Adam (Kingma and Ba, 2015) with β = (0.9, 0.999).
struct AdamStep {
  double rate;
  std::size_t count;  ///< of steps so far, this one included
  double gradient_scale = 1;

  /// Moves `size` values, and updates their moments. The arrays need no padding.
  template <class T>
  void apply(std::size_t size, const T* gradient, T* mean, T* square, T* values) const;
};

}  // namespace stela
