#pragma once

#include "io/reader.hpp"

namespace stela {

class Spool;

/// Columns that must wait: in memory while they are few, else in a nameless file under TMPDIR.
class Spill {
 public:
  /// For columns of this height and type, however many.
  explicit Spill(const Layout& layout);

  /// Throws an Error that names TMPDIR if that is full.
  void append(const Array& columns);
  /// The columns so far. Do not append while another thread reads.
  Reader reader() const;

 private:
  Layout layout_;
  std::shared_ptr<Spool> spool_;
};

}  // namespace stela
