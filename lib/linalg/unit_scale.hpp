#pragma once

#include <algorithm>
#include <cmath>

namespace stela {

/// The power of two that brings entries up to `largest` to order one. Scaling by it is exact, and
/// keeps their squares in range.
inline double unit_scale(double largest) {
  int exponent = 0;
  std::frexp(largest, &exponent);
  return std::ldexp(1, std::clamp(-exponent, -1000, 1000));
}

}  // namespace stela
