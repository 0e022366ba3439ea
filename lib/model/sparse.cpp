#include <cmath>

#include "model/kinds.hpp"
#include "model/operator_kind.hpp"

namespace stela {
namespace {

using Storage = std::shared_ptr<const SparseMatrix>;

/// Beyond this share of nonzeros, the dense kernels are the faster.
constexpr double kWellFilled = 0.1;

/// The real matrix that acts on interleaved complex vectors as `a` does.
Storage embedded(const SparseMatrix& a) {
  auto real = std::make_shared<SparseMatrix>();
  real->layout = {2 * a.layout.rows, 2 * a.layout.cols};
  real->starts = {0};
  for (size_t col = 0; col < real->layout.cols; ++col) {
    for (size_t i = a.starts[col / 2]; i < a.starts[col / 2 + 1]; ++i) {
      const double re = a.values[i * a.layout.group()];
      const double im = a.layout.complex ? a.values[2 * i + 1] : 0;
      real->rows.insert(real->rows.end(), {2 * a.rows[i], 2 * a.rows[i] + 1});
      real->values.insert(real->values.end(), {col % 2 == 0 ? re : -im, col % 2 == 0 ? im : re});
    }
    real->starts.push_back(real->nonzeros());
  }
  return real;
}

Array written_out(const SparseMatrix& a) {
  const size_t group = a.layout.group();
  const Array dense = Array::zeros({a.layout.rows, a.layout.cols, a.layout.complex});
  for (size_t col = 0; col < a.layout.cols; ++col) {
    for (size_t i = a.starts[col]; i < a.starts[col + 1]; ++i) {
      std::copy_n(&a.values[i * group], group, &dense.reals<double>()(a.rows[i] * group, col));
    }
  }
  return dense.as(a.layout.precision, a.layout.complex);
}

template <class T>
T column_dot(const SparseMatrix& a, size_t col, const T* in) {
  double sum = 0;
  for (size_t i = a.starts[col]; i < a.starts[col + 1]; ++i) sum += a.values[i] * in[a.rows[i]];
  return static_cast<T>(sum);
}

template <class T>
void add_column(const SparseMatrix& a, size_t col, double factor, T* out) {
  for (size_t i = a.starts[col]; i < a.starts[col + 1]; ++i) {
    out[a.rows[i]] += static_cast<T>(factor * a.values[i]);
  }
}

class SparseAtoms final : public ProductColumns {
 public:
  SparseAtoms(const OperatorKind& kind, const SparseMatrix& a)
      : ProductColumns(kind, kind.norms()), a_(a) {
    std::vector<size_t> first(rows(), cols());  // the first column that each row is in
    for (size_t col = 0; col < cols(); ++col) {
      for (size_t i = a.starts[col]; i < a.starts[col + 1]; ++i) {
        size_t& start = first[a.rows[i]];
        start = std::min(start, col);
        bandwidth_ = std::max(bandwidth_, col - start);
      }
    }
  }

  size_t bandwidth() const override { return bandwidth_; }

  void column(size_t col, std::span<double> out) const override {
    std::ranges::fill(out, 0);
    add_column(a_, col, 1, out.data());
  }

  void gram(std::span<const size_t> left, std::span<const size_t> right,
            View<double> out) const override {
    thread_local std::vector<double> atom;  // all zeros between calls
    atom.resize(std::max(atom.size(), rows()));
    for (size_t j = 0; j < right.size(); ++j) {
      add_column(a_, right[j], 1, atom.data());
      for (size_t i = 0; i < left.size(); ++i) out(i, j) = column_dot(a_, left[i], atom.data());
      add_column(a_, right[j], -1, atom.data());
    }
  }

 private:
  const SparseMatrix& a_;
  size_t bandwidth_ = 0;
};

class Sparse final : public OperatorKind {
 public:
  /// `a` is real: for `group` 2, an embedding.
  Sparse(Storage a, size_t group)
      : OperatorKind({a->layout.rows / group, a->layout.cols / group, group}), a_(std::move(a)) {}

  void multiply(const AnyProduct& product) const override {
    const SparseMatrix& a = *a_;
    multiply_each(
        product, [&]<class T>(Transpose transpose, std::span<const T> in, std::span<T> out) {
          if (transpose == Transpose::yes) {
            return parallel_pass(out.size(), a.nonzeros() / out.size() + 1,
                                 [&](size_t col) { out[col] = column_dot(a, col, in.data()); });
          }
          std::ranges::fill(out, 0);
          for (size_t col = 0; col < in.size(); ++col) {
            if (in[col] != 0) add_column(a, col, in[col], out.data());
          }
        });
  }

  Array entries() const override {
    const auto [rows, cols, group] = shape();
    const Array dense = Array::zeros({rows, cols, group == 2});
    for (size_t col = 0; col < cols; ++col) {
      add_column(*a_, col * group, 1, &dense.reals<double>()(0, col));
    }
    return dense;
  }

  std::vector<double> norms() const override {
    std::vector<double> norms(shape().cols);
    parallel_pass(norms.size(), a_->nonzeros() / norms.size() + 1, [&](size_t j) {
      const std::span values = values_of(j * shape().group);
      double peak = 0;  // keeps the squares in range
      for (const double value : values) peak = std::max(peak, std::abs(value));
      double sum = 0;
      for (const double value : values) sum += (value / peak) * (value / peak);
      norms[j] = peak > 0 ? peak * std::sqrt(sum) : 0;
    });
    return norms;
  }

  bool has_column_units() const override { return true; }

  std::optional<Operator> scaled(std::span<const double> factors) const override {
    auto copy = std::make_shared<SparseMatrix>(*a_);
    for (size_t col = 0; col < a_->layout.cols; ++col) {
      for (size_t i = a_->starts[col]; i < a_->starts[col + 1]; ++i) {
        copy->values[i] *= factors[col / shape().group];
      }
    }
    return operator_of<Sparse>(copy, shape().group);
  }

  std::unique_ptr<Columns> columns() const override {
    return std::make_unique<SparseAtoms>(*this, *a_);
  }

  std::optional<Operator> restricted(std::span<const size_t> cols) const override {
    const size_t group = shape().group;
    auto part = std::make_shared<SparseMatrix>();
    part->layout = {a_->layout.rows, cols.size() * group};
    part->starts = {0};
    for (size_t at = 0; at < part->layout.cols; ++at) {
      const size_t col = cols[at / group] * group + at % group;
      part->rows.append_range(std::span(a_->rows).subspan(a_->starts[col], values_of(col).size()));
      part->values.append_range(values_of(col));
      part->starts.push_back(part->nonzeros());
    }
    return operator_of<Sparse>(part, group);
  }

 private:
  std::span<const double> values_of(size_t col) const {
    return std::span(a_->values).subspan(a_->starts[col], a_->starts[col + 1] - a_->starts[col]);
  }

  Storage a_;
};

}  // namespace

Operator make_operator(Storage matrix, bool complex_signals) {
  const Layout& layout = matrix->layout;
  const double entries = static_cast<double>(layout.rows) * static_cast<double>(layout.cols);
  if (entries <= kSmallEntries || static_cast<double>(matrix->nonzeros()) > kWellFilled * entries) {
    return Operator(written_out(*matrix), complex_signals);
  }
  if (layout.complex || complex_signals) return operator_of<Sparse>(embedded(*matrix), 2);
  return operator_of<Sparse>(std::move(matrix), 1);
}

}  // namespace stela
