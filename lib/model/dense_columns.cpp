#include "model/dense_columns.hpp"

#include <cmath>

#include "base/threads.hpp"
#include "linalg/gathered.hpp"

namespace stela {
namespace {

/// Keeping AᵀA may take this share of the memory left, and as much as A itself or these bytes.
constexpr double kGramBytes = 256e6;
constexpr double kGramShare = 0.25;

}  // namespace

DenseColumns::DenseColumns(View<const double> a, size_t group)
    : Columns(a.rows, a.cols, group), columns_(a.cols), norms_(a.cols) {
  parallel_blocks(a.cols, group * divide_up(1 << 18, a.rows), [&](size_t first, size_t count) {
    for (size_t col = first; col < first + count; ++col) {
      columns_[col] = &a(0, col);
      if (col % group != 0) continue;
      double* const square = &norms_[col];
      inner_products({&columns_[col], 1}, {&columns_[col], 1}, rows(), {&square, 1});
      std::fill_n(square, group, std::sqrt(*square));
    }
  });
}

void DenseColumns::apply(std::span<const double> x, std::span<double> out) const {
  thread_local std::vector<const double*> used;
  thread_local std::vector<double> factors;
  used.resize(cols());
  factors.resize(cols());
  size_t count = 0;
  for (size_t col = 0; col < cols(); ++col) {
    used[count] = columns_[col];
    factors[count] = x[col];
    count += x[col] != 0 ? 1 : 0;
  }
  linear_combination({used.data(), count}, factors, out);
}

void DenseColumns::correlate(std::span<const double* const> in,
                             std::span<double* const> out) const {
  inner_products(columns_, in, rows(), out);
}

void DenseColumns::column(size_t col, std::span<double> out) const {
  std::copy_n(columns_[col], rows(), out.begin());
}

void DenseColumns::gram(std::span<const size_t> left, std::span<const size_t> right,
                        View<double> out) const {
  if (const Matrix<double>* kept = kept_gram(left.size() * right.size())) {
    for (size_t j = 0; j < right.size(); ++j) {
      const double* const from = kept->column(right[j]).data();
      double* const to = &out(0, j);
      for (size_t i = 0; i < left.size(); ++i) to[i] = from[left[i]];
    }
    return;
  }
  const auto listed = [&](std::span<const size_t> indices) {
    std::vector<const double*> list;
    for (const size_t col : indices) list.push_back(columns_[col]);
    return list;
  };
  inner_products(listed(left), listed(right), rows(), column_list(out));
}

const double* DenseColumns::gram_column(size_t col, std::span<double> scratch) const {
  constexpr size_t kSlowdown = 6;  // of a product with one column, which waits for memory
  if (const Matrix<double>* kept = kept_gram(kSlowdown * cols())) return kept->column(col).data();
  double* const out = scratch.data();
  correlate({&columns_[col], 1}, {&out, 1});
  return out;
}

const Matrix<double>* DenseColumns::kept_gram(size_t entries) const {
  if (claimed_) return kept_;  // null while one thread computes it; the others carry on without
  if ((spent_ += entries) < cols() * cols() / 2 || claimed_.exchange(true)) return nullptr;
  const double bytes = static_cast<double>(cols() * cols()) * sizeof(double);
  if (bytes > kGramBytes && cols() > rows()) return nullptr;
  if (bytes > (1 << 24) && bytes > kGramShare * available_memory()) return nullptr;
  gram_ = whole_gram();
  return kept_ = &gram_;
}

Matrix<double> DenseColumns::whole_gram() const {
  constexpr size_t kBlock = 16;
  Matrix<double> gram(cols(), cols());
  const std::vector<double*> out = column_list(gram.view());
  const ColumnList all = columns_;
  parallel_blocks(cols(), kBlock, [&](size_t first, size_t count) {
    inner_products(all.first(first + count), all.subspan(first, count), rows(),
                   std::span(out).subspan(first, count));
    for (size_t i = 0; i < first; ++i) {
      for (size_t j = first; j < first + count; ++j) out[i][j] = out[j][i];
    }
  });
  return gram;
}

}  // namespace stela
