#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "base/error.hpp"
#include "base/threads.hpp"
#include "io/reader.hpp"

/// Each target defines this. Any outcome but a result or a stela::Error is a finding.
void parse(std::string_view input);

/// For what must hold of everything that a parser accepts.
inline void require(bool holds) {
  if (!holds) std::abort();
}

/// Reads a matrix by columns and by rows, which must agree.
inline void read_both_ways(const stela::Reader& matrix) {
  constexpr size_t longest = 256;
  if (!matrix || matrix.rows() > longest || matrix.cols() > longest) return;
  const auto bytes = [](const stela::Array& array) {
    return std::string_view(reinterpret_cast<const char*>(array.data()), array.layout().bytes());
  };
  const stela::Array by_rows = matrix.unchecked().transposed().read().transposed();
  require(bytes(matrix.unchecked().read()) == bytes(by_rows));
  matrix.read(matrix.cols() / 2, matrix.cols() / 3);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  stela::set_threads(1);
  try {
    parse({reinterpret_cast<const char*>(data), size});
  } catch (const stela::Error& error) {
    require(std::string_view(error.what()).find('\n') == std::string_view::npos);
  }
  return 0;
}
