#include "io/writer.hpp"

#include <algorithm>
#include <stdexcept>

#include "io/matlab/mat.hpp"
#include "io/numpy/npy.hpp"
#include "io/numpy/npz.hpp"
#include "io/storage.hpp"
#include "io/text/text.hpp"

namespace stela {

void Writer::begin(const std::string& name, const Layout& layout, bool one_dimensional) {
  require_complete();
  awaited_ = layout;
  start(name, {layout, /*row_major=*/false, one_dimensional});
}

void Writer::begin_transposed(const std::string& name, const Layout& layout) {
  require_complete();
  awaited_ = layout;
  start(name, {layout, /*row_major=*/true});
}

void Writer::append(const Array& columns) {
  if (columns.cols() > awaited_.cols ||
      columns.layout() != reshaped(awaited_, awaited_.rows, columns.cols())) {
    throw std::logic_error("columns that do not fit the matrix being written");
  }
  awaited_.cols -= columns.cols();
  if (columns.layout().bytes() > 0) put(columns);
}

void Writer::append(const Reader& columns) {
  size_t block = columns.rows() == 0 ? columns.cols() : block_columns(columns.layout());
  // Each block of a few long columns that lie across the file takes a pass over all of it.
  if (!columns.contiguous() && block < 1024) block *= 16;
  for (size_t first = 0; first < columns.cols(); first += block) {
    append(columns.read(first, std::min(block, columns.cols() - first)));
  }
}

bool Writer::pass_on(const Member& member) {
  if (member.matrix) write(member.name, member.matrix.unchecked());
  return static_cast<bool>(member.matrix);
}

void Writer::write(const std::string& name, const Array& matrix) {
  begin(name, matrix.layout(), false);
  append(matrix);
}

void Writer::write(const std::string& name, const Reader& matrix) {
  begin(name, matrix.layout(), matrix.one_dimensional());
  append(matrix);
}

void Writer::require_complete() const {
  if (awaited_.cols > 0) throw std::logic_error("a matrix was left unfinished");
}

void WholeWriter::start(const std::string& name, const Arrangement& stored) {
  name_ = name;
  matrix_ = Array(stored.layout);
  filled_ = 0;
  transposed_ = stored.row_major;
  if (stored.layout.bytes() == 0) hand_over();
}

void WholeWriter::put(const Array& columns) {
  std::copy_n(columns.data(), columns.layout().bytes(), matrix_.columns(filled_, 1).data());
  filled_ += columns.cols();
  if (filled_ == matrix_.cols()) hand_over();
}

void WholeWriter::hand_over() {
  if (transposed_) matrix_ = matrix_.transposed();
  put_whole(name_, std::exchange(matrix_, {}));
}

std::unique_ptr<Writer> make_writer(Output& output, Format format) {
  if (format == Format::json) {
    throw UsageError(output.name() + ": JSON holds models, not matrices; use .npy, .mat or .csv");
  }
  if (is_binary(format)) output.require_binary();
  if (format == Format::npy) return make_npy_writer(output);
  if (format == Format::npz) return std::make_unique<NpzWriter>(output);
  if (format == Format::mat) return make_mat_writer(output);
  return make_text_writer(output, format);
}

}  // namespace stela
