#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "base/array.hpp"

namespace stela {

/// The type of the numbers in a binary file.
struct Element {
  char kind = 'f';       ///< NumPy's letter: b, i, u, f or c; S or U for text
  size_t size = 8;       ///< in bytes, of both parts if complex
  bool swapped = false;  ///< whether the byte order is not this machine's

  /// The type of such a matrix's entries.
  static Element of(const Layout& layout);

  bool supported() const;
  /// NumPy's name, such as "int16".
  std::string name() const;
  /// The matrix that such numbers are read into.
  Layout layout(size_t rows, size_t cols) const;
  /// Whether that matrix holds the file's bytes as they are.
  bool native() const;

  /// Converts the numbers in `raw`, which it may overwrite, to the entries of `into`.
  void decode(std::span<std::byte> raw, const Array& into) const;
};

}  // namespace stela
