#pragma once

#include "base/shape.hpp"
#include "io/stream/bytes.hpp"

namespace stela {

inline constexpr size_t kMatHeaderBytes = 128;

/// Where a variable lies in a version 5 file, and what its first bytes say of it.
struct MatFrame {
  size_t offset = 0;
  size_t size = 0;
  size_t matlab_class = 0;  ///< as matio numbers them
  Shape shape = {};
  std::string name = {};
};

/// Throws an Error unless the variables fill the file exactly and have as many numbers as their
/// shapes say. matio checks neither, and would make numbers up.
std::vector<MatFrame> list_mat_frames(Bytes& bytes);

}  // namespace stela
