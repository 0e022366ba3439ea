#pragma once

#include <span>

#include "base/array.hpp"

namespace stela {

/// Transposing fewer columns at once would write only part of each cache line.
inline constexpr size_t kTransposedTogether = 16;

/// Writes the transpose of `strip` into the rows of `into` from `top` on.
void transpose_into(const Array& strip, const Array& into, size_t top);

/// Each column holds an array with these axes in C order; the copy has it in Fortran order. With
/// the axes given last to first, it goes the other way.
Array to_fortran_order(const Array& columns, std::span<const size_t> axes);

}  // namespace stela
