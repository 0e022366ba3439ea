#pragma once

#include "linalg/axes.hpp"
#include "model/kinds.hpp"
#include "numeric_support.hpp"

namespace stela::test {

inline std::shared_ptr<SparseMatrix> random_sparse(const Layout& layout, size_t per_column,
                                                   std::uint64_t seed) {
  auto a = std::make_shared<SparseMatrix>(layout, std::vector<size_t>{0});
  Random random(seed, Stream::dictionary);
  const size_t stretch = layout.rows / per_column;
  for (size_t col = 0; col < layout.cols; ++col) {
    for (size_t i = 0; i < per_column; ++i) {
      a->rows.push_back(static_cast<std::uint32_t>(i * stretch + random.below(stretch)));
      for (size_t part = 0; part < layout.group(); ++part) a->values.push_back(random.normal());
    }
    a->starts.push_back(a->nonzeros());
  }
  return a;
}

inline OperatorSpec masked(const std::string& kind, const Shape& shape, double kept = 0.5) {
  return {.kind = kind, .shape = shape, .mask = random_array({entry_count(shape), 1}, 11, kept)};
}

inline OperatorSpec convolution(const Shape& shape, const Shape& extent, bool complex) {
  return {.kind = "convolution",
          .shape = shape,
          .kernel = random_array({entry_count(extent), 1, complex}, 12),
          .kernel_shape = extent};
}

}  // namespace stela::test
