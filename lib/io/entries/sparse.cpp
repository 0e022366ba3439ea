#include "io/entries/sparse.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <limits>
#include <numeric>

#include "base/error.hpp"

namespace stela {
namespace {

std::complex<double> value_of(const SparseMatrix& matrix, size_t index) {
  const double* parts = &matrix.values[index * matrix.layout.group()];
  return {parts[0], matrix.layout.complex ? parts[1] : 0};
}

void set_entry(SparseMatrix& matrix, size_t index, size_t row, std::complex<double> value) {
  matrix.rows[index] = static_cast<std::uint32_t>(row);
  matrix.values[index * matrix.layout.group()] = value.real();
  if (matrix.layout.complex) matrix.values[2 * index + 1] = value.imag();
}

void resize(SparseMatrix& matrix, size_t entries) {
  matrix.rows.resize(entries);
  matrix.values.resize(entries * matrix.layout.group());
}

/// Puts the rows of each column in order, and adds up those that repeat.
void sort_columns(SparseMatrix& matrix) {
  using Entry = std::pair<std::uint32_t, std::complex<double>>;
  std::vector<Entry> column;
  size_t kept = 0;
  for (size_t col = 0; col < matrix.layout.cols; ++col) {
    column.clear();
    for (size_t k = matrix.starts[col]; k < matrix.starts[col + 1]; ++k) {
      column.emplace_back(matrix.rows[k], value_of(matrix, k));
    }
    if (!std::ranges::is_sorted(column, {}, &Entry::first))
      std::ranges::stable_sort(column, {}, &Entry::first);
    matrix.starts[col] = kept;
    for (auto [row, value] : column) {
      const bool repeated = kept > matrix.starts[col] && matrix.rows[kept - 1] == row;
      if (repeated) value += value_of(matrix, --kept);
      set_entry(matrix, kept++, row, value);
    }
  }
  matrix.starts.back() = kept;
  resize(matrix, kept);
}

}  // namespace

SparseMatrix compress(const Layout& layout, const std::function<void(const AddEntry&)>& list) {
  if (std::max(layout.rows, layout.cols) > std::numeric_limits<std::int32_t>::max()) {
    throw Error(std::format("a sparse matrix must have under 2³¹ rows and columns, but this is {}",
                            layout.shape()));
  }
  const std::string what = std::format("a sparse {} matrix", layout.shape());
  require_memory(2.0 * sizeof(size_t) * static_cast<double>(layout.cols), what);
  SparseMatrix matrix{layout, std::vector<size_t>(layout.cols + 1), {}, {}};
  list([&](size_t row, size_t col, std::complex<double> value) {
    if (row >= layout.rows || col >= layout.cols) {
      throw Error(std::format("an entry lies outside the {} matrix", layout.shape()));
    }
    if (value != 0.0) ++matrix.starts[col + 1];
  });
  std::partial_sum(matrix.starts.begin(), matrix.starts.end(), matrix.starts.begin());
  require_memory(static_cast<double>(matrix.starts.back() * (4 + 8 * layout.group())), what);
  resize(matrix, matrix.starts.back());
  std::vector<size_t> next = matrix.starts;
  list([&](size_t row, size_t col, std::complex<double> value) {
    if (value != 0.0) set_entry(matrix, next[col]++, row, value);
  });
  sort_columns(matrix);
  return matrix;
}

void for_each_entry(const SparseMatrix& matrix, const AddEntry& add) {
  for (size_t col = 0; col < matrix.layout.cols; ++col) {
    for (size_t k = matrix.starts[col]; k < matrix.starts[col + 1]; ++k) {
      add(matrix.rows[k], col, value_of(matrix, k));
    }
  }
}

std::complex<double> entry_at(const Array& values, size_t index) {
  const double* parts = values.reals<double>().data + index * values.layout().group();
  return {parts[0], values.complex() ? parts[1] : 0};
}

size_t to_index(double number) {
  if (number >= 0 && number < 0x1p53 && number == std::trunc(number))
    return static_cast<size_t>(number);
  throw Error(std::format("it has {} where it needs an index or a size", number));
}

void require_sound(bool sound) {
  if (!sound) throw Error("the arrays of the sparse matrix do not fit each other");
}

Array numbers_of(const Reader& part, bool complex) {
  return part.unchecked().flattened().read().as(Precision::f64, complex);
}

SparseMatrix from_compressed(const Layout& layout, bool by_column, const Reader& data,
                             const Reader& indices, const Reader& indptr) {
  const bool blocks = data.shape().size() == 3;
  const size_t height = blocks ? data.shape()[1] : 1;
  const size_t width = blocks ? data.shape()[2] : 1;
  const Array values = numbers_of(data, layout.complex);
  const Array places = numbers_of(indices, false);
  const Array starts = numbers_of(indptr, false);
  const auto start = [&](size_t line) { return to_index(starts.reals<double>()(line, 0)); };
  require_sound(height * width > 0 && values.rows() == places.rows() * height * width &&
                starts.rows() == (by_column ? layout.cols : layout.rows / height) + 1);
  return compress(layout, [&](const AddEntry& add) {
    for (size_t line = 0; line + 1 < starts.rows(); ++line) {
      const size_t end = start(line + 1);
      require_sound(start(line) <= end && end <= places.rows());
      for (size_t k = start(line); k < end; ++k) {
        const size_t place = to_index(places.reals<double>()(k, 0));
        const size_t top = by_column ? place : line * height;
        const size_t left = by_column ? line : place * width;
        for (size_t i = 0; i < height; ++i) {
          for (size_t j = 0; j < width; ++j)
            add(top + i, left + j, entry_at(values, (k * height + i) * width + j));
        }
      }
    }
  });
}

const std::shared_ptr<const SparseMatrix>& SparseStorage::matrix() {
  if (!matrix_) matrix_ = std::make_shared<SparseMatrix>(load_());
  return matrix_;
}

Array SparseStorage::columns(size_t first, size_t count) {
  const size_t group = stored().group();
  const Array dense = Array::zeros(reshaped(stored(), stored().rows, count));
  const SparseMatrix& sparse = *matrix();
  dense.visit([&](auto reals) {
    for (size_t col = 0; col < count; ++col) {
      for (size_t k = sparse.starts[first + col]; k < sparse.starts[first + col + 1]; ++k) {
        std::copy_n(&sparse.values[k * group], group, &reals(sparse.rows[k] * group, col));
      }
    }
  });
  return dense;
}

}  // namespace stela
