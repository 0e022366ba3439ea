#pragma once

#include "io/entries/element.hpp"
#include "io/reader.hpp"
#include "io/stream/bytes.hpp"

namespace stela {

/// How an array lies in a binary file.
struct RawArray {
  Element element;
  Shape shape;
  bool fortran_order = true;

  size_t bytes() const { return entry_count(shape) * element.size; }
};

/// Such an array at `offset` in `bytes`, which messages call `name`.
Reader raw_reader(std::string name, const RawArray& array, std::shared_ptr<Bytes> bytes,
                  size_t offset);

}  // namespace stela
