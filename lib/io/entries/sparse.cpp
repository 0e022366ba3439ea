#include "io/entries/sparse.hpp"

#include <algorithm>
#include <format>
#include <limits>
#include <numeric>

#include "base/error.hpp"
#include "base/threads.hpp"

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

bool has_ascending_rows(const SparseMatrix& matrix) {
  for (size_t col = 0; col < matrix.layout.cols; ++col) {
    for (size_t k = matrix.starts[col] + 1; k < matrix.starts[col + 1]; ++k) {
      if (matrix.rows[k - 1] >= matrix.rows[k]) return false;
    }
  }
  return true;
}

void check_size(const Layout& layout) {
  if (std::max(layout.rows, layout.cols) > std::numeric_limits<std::int32_t>::max()) {
    throw Error(std::format("a sparse matrix must have under 2³¹ rows and columns, but this is {}",
                            layout.shape()));
  }
  require_memory(2.0 * sizeof(size_t) * static_cast<double>(layout.cols),
                 std::format("a sparse {} matrix", layout.shape()));
}

template <class Index>
std::vector<Index> indices_of(const Reader& part) {
  const Array numbers = numbers_of(part, false);
  std::vector<Index> indices(numbers.rows());
  std::ranges::transform(numbers.reals<double>().column(0), indices.begin(), [](double number) {
    return static_cast<Index>(
        std::min<size_t>(to_index(number), std::numeric_limits<Index>::max()));
  });
  return indices;
}

}  // namespace

void put_in_order(SparseMatrix& matrix) {
  const std::vector<size_t>& starts = matrix.starts;
  require_sound(starts.size() == matrix.layout.cols + 1 && starts.front() == 0 &&
                std::ranges::is_sorted(starts) && starts.back() <= matrix.rows.size());
  resize(matrix, starts.back());
  require_sound(matrix.rows.empty() || std::ranges::max(matrix.rows) < matrix.layout.rows);
  if (!has_ascending_rows(matrix)) sort_columns(matrix);
}

SparseMatrix transpose(const SparseMatrix& matrix) {
  SparseMatrix result;
  result.layout = reshaped(matrix.layout, matrix.layout.cols, matrix.layout.rows);
  check_size(result.layout);
  result.starts.resize(result.layout.cols + 1);
  for (const size_t row : matrix.rows) ++result.starts[row + 1];
  std::partial_sum(result.starts.begin(), result.starts.end(), result.starts.begin());
  resize(result, matrix.nonzeros());
  std::vector<size_t> next = result.starts;
  for (size_t col = 0; col < matrix.layout.cols; ++col) {
    for (size_t k = matrix.starts[col]; k < matrix.starts[col + 1]; ++k)
      set_entry(result, next[matrix.rows[k]]++, col, value_of(matrix, k));
  }
  return result;
}

SparseMatrix compress(const Layout& layout, const std::function<void(const AddEntry&)>& list) {
  check_size(layout);
  SparseMatrix matrix{layout, std::vector<size_t>(layout.cols + 1), {}, {}};
  list([&](size_t row, size_t col, std::complex<double> value) {
    if (row >= layout.rows || col >= layout.cols) {
      throw Error(std::format("an entry lies outside the {} matrix", layout.shape()));
    }
    if (value != 0.0) ++matrix.starts[col + 1];
  });
  std::partial_sum(matrix.starts.begin(), matrix.starts.end(), matrix.starts.begin());
  require_memory(static_cast<double>(matrix.starts.back() * (4 + 8 * layout.group())),
                 "its entries");
  resize(matrix, matrix.starts.back());
  std::vector<size_t> next = matrix.starts;
  list([&](size_t row, size_t col, std::complex<double> value) {
    if (value != 0.0) set_entry(matrix, next[col]++, row, value);
  });
  put_in_order(matrix);
  return matrix;
}

std::complex<double> entry_at(const Array& values, size_t index) {
  const double* parts = values.reals<double>().data + index * values.layout().group();
  return {parts[0], values.complex() ? parts[1] : 0};
}

size_t to_index(double number) {
  if (number >= 0 && number < 0x1p53 &&
      number == static_cast<double>(static_cast<std::int64_t>(number)))
    return static_cast<std::int64_t>(number);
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
  check_size(layout);
  SparseMatrix matrix;
  matrix.layout = by_column ? layout : reshaped(layout, layout.cols, layout.rows);
  Array values;
  // Unpacking the values takes as long as all the rest.
  parallel_for(2, [&](size_t task) {
    if (task == 0) {
      values = numbers_of(data, layout.complex);
      return;
    }
    matrix.starts = indices_of<size_t>(indptr);
    matrix.rows = indices_of<std::uint32_t>(indices);
    resize(matrix, matrix.rows.size());
  });
  require_sound(values.rows() == matrix.rows.size());
  std::ranges::copy(values.reals<double>().column(0), matrix.values.begin());
  values = {};
  put_in_order(matrix);
  return by_column ? std::move(matrix) : transpose(matrix);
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
