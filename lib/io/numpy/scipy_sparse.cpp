#include "io/numpy/scipy_sparse.hpp"

#include <format>

#include "io/bundle/parts.hpp"
#include "io/entries/sparse.hpp"

namespace stela {
namespace {

/// bsr lists the blocks of one row of blocks after another.
SparseMatrix from_blocks(const Layout& layout, const Reader& data, const Reader& indices,
                         const Reader& indptr) {
  require_sound(data.shape().size() == 3);
  const size_t height = data.shape()[1];
  const size_t width = data.shape()[2];
  const Array values = numbers_of(data, layout.complex);
  const Array places = numbers_of(indices, false);
  const Array starts = numbers_of(indptr, false);
  const auto start = [&](size_t line) { return to_index(starts.reals<double>()(line, 0)); };
  require_sound(height * width > 0 && data.shape()[0] == places.rows() &&
                starts.rows() == layout.rows / height + 1);
  return compress(layout, [&](const AddEntry& add) {
    for (size_t line = 0; line + 1 < starts.rows(); ++line) {
      require_sound(start(line) <= start(line + 1) && start(line + 1) <= places.rows());
      for (size_t k = start(line) * height * width; k < start(line + 1) * height * width; ++k) {
        const size_t left = to_index(places.reals<double>()(k / (height * width), 0)) * width;
        add(line * height + k / width % height, left + k % width, entry_at(values, k));
      }
    }
  });
}

/// `axes` has the index of each entry along each axis: in one part for each, or as the rows of one.
SparseMatrix from_coordinates(const Layout& layout, const Reader& data,
                              const std::vector<Reader>& axes) {
  const Array values = numbers_of(data, layout.complex);
  std::vector<Array> indices;
  for (const Reader& part : axes) {
    const Array numbers = numbers_of(part, false);
    const size_t count = part.shape().size() == 2 ? part.rows() : 1;
    require_sound(count <= 2 && numbers.rows() == count * values.rows());
    for (size_t axis = 0; axis < count; ++axis)
      indices.push_back(reshaped(numbers, values.rows(), count).columns(axis, 1));
  }
  require_sound(indices.size() == 2 || (indices.size() == 1 && layout.cols == 1));
  return compress(layout, [&](const AddEntry& add) {
    for (size_t k = 0; k < values.rows(); ++k) {
      const auto index = [&](size_t axis) { return to_index(indices[axis].reals<double>()(k, 0)); };
      add(index(0), indices.size() == 2 ? index(1) : 0, entry_at(values, k));
    }
  });
}

/// Row d of `data` has the diagonal `offsets`[d], by column. What lies outside is padding.
SparseMatrix from_diagonals(const Layout& layout, const Reader& data, const Reader& offsets) {
  const Array values = numbers_of(data, layout.complex);
  const Array shifts = numbers_of(offsets, false);
  require_sound(data.shape().size() == 2 && data.rows() == shifts.rows());
  return compress(layout, [&](const AddEntry& add) {
    for (size_t diagonal = 0; diagonal < data.rows(); ++diagonal) {
      for (size_t col = 0; col < std::min(data.cols(), layout.cols); ++col) {
        const double row = static_cast<double>(col) - shifts.reals<double>()(diagonal, 0);
        if (row < 0 || row >= static_cast<double>(layout.rows)) continue;
        add(to_index(row), col, entry_at(values, diagonal * data.cols() + col));
      }
    }
  });
}

std::function<SparseMatrix()> loader(Parts& parts, const Layout& layout, const Reader& data,
                                     bool vector) {
  if (parts.label() == "dia") {
    return std::bind_front(from_diagonals, layout, data, parts.require("offsets"));
  }
  if (parts.label() == "coo") {
    const auto axes = parts.has("coords") ? std::vector{parts.require("coords")}
                                          : std::vector{parts.require("row"), parts.require("col")};
    return std::bind_front(from_coordinates, layout, data, axes);
  }
  const Reader indices = parts.require("indices");
  const Reader indptr = parts.require("indptr");
  if (parts.label() == "bsr") return std::bind_front(from_blocks, layout, data, indices, indptr);
  const bool by_column = parts.label() == "csc" || vector;
  return std::bind_front(from_compressed, layout, by_column, data, indices, indptr);
}

}  // namespace

void gather_sparse_matrices(Input& input) {
  gather_parts(input, "format", {"csr", "csc", "bsr", "coo", "dia"}, [](Parts& parts) {
    const Shape shape = parts.sizes("shape");
    if (shape.size() > 2) {
      throw Error(std::format("it is a sparse {} array, not a matrix", shape_text(shape)));
    }
    parts.take("_is_array");
    const Reader data = parts.require("data");
    const Layout layout = reshaped(data.layout(), shape);
    const auto storage =
        std::make_shared<SparseStorage>(layout, loader(parts, layout, data, shape.size() == 1));
    return matrix_member({}, Reader(parts.name(), storage).shaped(shape));
  });
}

void write_scipy_sparse(Writer& npz, const std::string& name, const SparseMatrix& matrix) {
  const std::string prefix = name.empty() ? "" : name + "_";
  const Layout values{matrix.nonzeros(), 1, matrix.layout.complex};
  write_label(npz, prefix + "format", "csc");
  write_sizes(npz, prefix + "shape", Shape{matrix.layout.rows, matrix.layout.cols});
  write_sizes(npz, prefix + "indptr", matrix.starts);
  npz.write_raw(prefix + "indices", {{'i', 4}, {values.rows}}, matrix.rows.data());
  const Array data =
      Array::borrow(values, matrix.values.data()).as(matrix.layout.precision, values.complex);
  npz.write_raw(prefix + "data", {Element::of(matrix.layout), {values.rows}}, data.data());
}

}  // namespace stela
