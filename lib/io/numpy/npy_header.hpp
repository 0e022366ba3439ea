#pragma once

#include <string>
#include <string_view>

#include "io/entries/raw.hpp"
#include "io/stream/bytes.hpp"

namespace stela {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

/// What opens an .npy file: https://numpy.org/doc/stable/reference/generated/numpy.lib.format.html
struct NpyHeader {
  std::string descr;  ///< such as "<f8"; empty for a structured type
  bool fortran_order = false;
  Shape shape;
  size_t data_offset = 0;
};

NpyHeader read_npy_header(Bytes& bytes);

std::string make_npy_header(const RawArray& array);

}  // namespace stela
