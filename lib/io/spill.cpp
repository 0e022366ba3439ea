#include "io/spill.hpp"

#include <stdexcept>

#include "io/entries/raw.hpp"
#include "io/entries/storage.hpp"
#include "io/stream/spool.hpp"

namespace stela {

Spill::Spill(const Layout& layout)
    : layout_(reshaped(layout, layout.rows, 0)), spool_(std::make_shared<Spool>()) {}

void Spill::append(const Array& columns) {
  if (columns.layout() != reshaped(layout_, layout_.rows, columns.cols())) {
    throw std::logic_error("columns that do not fit the matrix being kept");
  }
  spool_->append({columns.data(), columns.layout().bytes()});
  layout_.cols += columns.cols();
}

Reader Spill::reader() const {
  const RawArray array{Element::of(layout_), {layout_.rows, layout_.cols}};
  return raw_reader("a temporary file", array, spool_, 0).unchecked();
}

}  // namespace stela
