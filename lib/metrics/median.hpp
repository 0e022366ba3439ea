#pragma once

#include <span>

#include "io/spill.hpp"

namespace stela {

/// The exact median of any number of values, in bounded memory.
class Median {
 public:
  void add(std::span<const double> values);
  /// There must be one at least.
  double value() const;

 private:
  Spill values_{Layout{1, 0}};
};

}  // namespace stela
