#include "io/writer.hpp"

#include <algorithm>
#include <format>
#include <stdexcept>

#include "base/sparse_matrix.hpp"
#include "base/transpose.hpp"
#include "io/entries/storage.hpp"
#include "io/image/png.hpp"
#include "io/matlab/mat.hpp"
#include "io/numpy/npy.hpp"
#include "io/numpy/npz.hpp"
#include "io/operator_file.hpp"
#include "io/strings.hpp"
#include "io/text/text.hpp"

namespace stela {

void Writer::announce(const std::string& name) {
  if (awaited_.cols > 0) throw std::logic_error("a matrix was left unfinished");
  if (!names_.insert(name).second) {
    throw Error(std::format("{} would hold two arrays called {}; rename yours", output_.name(),
                            excerpt(name)));
  }
}

void Writer::begin(const std::string& name, const Layout& layout, Shape shape, bool batch_first) {
  if (entry_count(shape) != layout.rows * layout.cols) {
    throw std::logic_error("a shape that does not fit the matrix being written");
  }
  announce(name);
  awaited_ = layout;
  const bool batch = shape.size() > 1 && shape.back() == layout.cols;
  const bool fortran_order = batch && !batch_first;
  reordered_.assign(shape.begin(), fortran_order ? shape.end() - 1 : shape.begin());
  if (batch && batch_first) std::ranges::rotate(shape, shape.end() - 1);
  start(name, {Element::of(layout), std::move(shape), fortran_order});
}

void Writer::append(const Array& columns) {
  if (columns.cols() > awaited_.cols ||
      columns.layout() != reshaped(awaited_, awaited_.rows, columns.cols())) {
    throw std::logic_error("columns that do not fit the matrix being written");
  }
  awaited_.cols -= columns.cols();
  if (columns.layout().bytes() > 0) put(to_fortran_order(columns, reordered_));
}

void Writer::append(const Reader& columns) {
  size_t block = columns.rows() == 0 ? columns.cols() : block_columns(columns.layout());
  // Each block of a few long columns that lie across the file takes a pass over all of it.
  if (!columns.contiguous() && block < 1024) block *= 16;
  for (size_t first = 0; first < columns.cols(); first += block) {
    append(columns.read(first, std::min(block, columns.cols() - first)));
  }
}

void Writer::write(const std::string& name, const Array& matrix) {
  write(name, Reader(name, matrix).unchecked());
}

void Writer::write(const std::string& name, const Reader& matrix) {
  if (matrix.spec() != nullptr && holds_bundle(format_)) {
    return write_operator(*this, name, *matrix.spec());
  }
  if (matrix.is_sparse() && put_sparse(name, *matrix.read_sparse())) return;
  if (matrix.is_sparse() || matrix.spec() != nullptr) {
    // What could never be read again must not fill the disk.
    require_memory(
        static_cast<double>(matrix.layout().column_bytes()) * static_cast<double>(matrix.cols()),
        std::format("{} stays small only in .npz or .mat; as a dense {} matrix it", matrix.name(),
                    matrix.layout().shape()));
  }
  begin(name, matrix.layout(), matrix.shape());
  append(matrix);
}

bool Writer::pass_on(const Member& member) {
  if (member.matrix) write(member.name, member.matrix.unchecked());
  return static_cast<bool>(member.matrix);
}

void Writer::write_raw(const std::string& name, const RawArray& /*array*/,
                       const void* /*entries*/) {
  throw std::logic_error("only a bundle can hold " + name);
}

void Writer::finish(const std::vector<Record>& stages) {
  if (awaited_.cols > 0) throw std::logic_error("a matrix was left unfinished");
  end(stages);
  output_.commit();
}

void WholeWriter::start(const std::string& name, const RawArray& array) {
  if (array.shape.size() > 2 && !holds_bundle(format())) {
    throw UsageError(std::format("{}: a {} array needs .npy, .npz or .mat, not .{}",
                                 output().name(), shape_text(array.shape), format_name(format())));
  }
  name_ = name;
  array_ = array;
  entries_ = Array(reshaped(array.element.layout(0, 0), array.shape));
  filled_ = 0;
  if (array.bytes() == 0) hand_over();
}

void WholeWriter::put(const Array& entries) {
  std::copy_n(entries.data(), entries.layout().bytes(), entries_.data() + filled_);
  filled_ += entries.layout().bytes();
  if (filled_ == array_.bytes()) hand_over();
}

void WholeWriter::hand_over() {
  Array matrix = std::exchange(entries_, {});
  const size_t rows = matrix.rows();
  const size_t cols = matrix.cols();
  if (!array_.fortran_order && array_.shape.size() > 1) {
    matrix = reshaped(matrix, cols, rows).transposed();
    matrix = to_fortran_order(matrix, leading_axes(array_.shape));
  }
  put_whole(name_, matrix, array_.shape);
}

std::unique_ptr<Writer> make_writer(Output& output, Format format) {
  if (format == Format::json) {
    throw UsageError(output.name() + ": JSON holds models, not matrices; use .npy, .mat or .csv");
  }
  if (is_binary(format)) output.require_binary();
  if (format == Format::npy) return make_npy_writer(output);
  if (format == Format::npz) return std::make_unique<NpzWriter>(output);
  if (format == Format::mat) return make_mat_writer(output);
  if (format == Format::png) return make_png_writer(output);
  return make_text_writer(output, format);
}

}  // namespace stela
