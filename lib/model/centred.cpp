#include "model/centred.hpp"

#include <cfloat>
#include <cmath>
#include <ranges>

#include "base/error.hpp"
#include "base/threads.hpp"
#include "linalg/scratch.hpp"
#include "model/operator_kind.hpp"

namespace stela {
namespace {

constexpr size_t kTile = 24;

size_t rows_left(size_t rows, Centring centring) {
  if (rows < 2) throw Error("--intercept needs at least two measurements, as it takes up one");
  return centring == Centring::all_rows ? rows : rows - 1;
}

/// The Householder reflection that takes the ones to the last axis leaves each other entry of a
/// centred vector less this share of its last.
double reflected_share(size_t rows) { return 1 / (std::sqrt(static_cast<double>(rows)) + 1); }

/// The mean of one part of the entries, less the first entry: so a constant gives exactly zero.
template <class T>
double mean_offset(std::span<T> reals, size_t part, size_t group) {
  double sum = 0;
  for (size_t i = part; i < reals.size(); i += group) sum += double{reals[i]} - reals[part];
  return sum * static_cast<double>(group) / static_cast<double>(reals.size());
}

/// `out` has as many entries as `in`, or one fewer. It may be `in`.
template <class From, class To>
void centre(std::span<From> in, size_t group, std::span<To> out) {
  for (size_t part = 0; part < group; ++part) {
    const double first = in[part];
    double offset = mean_offset(in, part, group);
    if (out.size() < in.size()) {
      offset += (in[out.size() + part] - first - offset) * reflected_share(in.size() / group);
    }
    for (size_t i = part; i < out.size(); i += group)
      out[i] = static_cast<To>(in[i] - first - offset);
  }
}

template <class T>
void centre_adjoint(std::span<const T> in, size_t group, std::span<T> out) {
  std::ranges::copy(in, out.begin());
  for (size_t part = 0; in.size() < out.size() && part < group; ++part) {
    double sum = 0;
    for (size_t i = part; i < in.size(); i += group) sum += in[i];
    out[in.size() + part] = static_cast<T>(-sum * reflected_share(out.size() / group));
  }
  centre(out, group, out);
}

Operator centred_matrix(const Dictionary& a, Centring centring) {
  const Array entries = centred(a.array(), centring);
  // Rounding is all that tells entries apart that are a few units in the last place from each
  // other.
  const double rounding = 4 * (a.array().precision() == Precision::f32 ? FLT_EPSILON : DBL_EPSILON);
  const Dictionary measured(entries);
  for (size_t col = 0; col < a.cols(); ++col) {
    if (measured.norms()[col] > rounding * a.norms()[col]) continue;
    std::ranges::fill(entries.reals<double>().column(col), 0);
  }
  return Operator(entries, a.group() == 2);
}

/// AᵀU, where U has a unit column of equal entries for each part of a measurement. Centring takes
/// its product with its transpose from AᵀA.
Matrix<double> constant_parts(const Operator& a) {
  Matrix<double> constants(a.rows() * a.group(), a.group());
  for (size_t i = 0; i < constants.rows(); ++i) {
    constants(i, i % a.group()) = 1 / std::sqrt(static_cast<double>(a.rows()));
  }
  Matrix<double> parts(a.cols() * a.group(), a.group());
  a.adjoint<double>(constants, parts);
  return parts;
}

class CentredColumns final : public ProductColumns {
 public:
  CentredColumns(const OperatorKind& kind, const Columns& plain, const Matrix<double>& constants)
      : ProductColumns(kind, kind.norms()), plain_(plain), constants_(constants) {}

  size_t bandwidth() const override { return plain_.bandwidth(); }
  bool is_centred() const override { return true; }

  void column(size_t col, std::span<double> out) const override {
    const Scratch<double> whole(plain_.rows());
    plain_.column(col, whole);
    centre(std::span<double>(whole), group(), out.first(rows()));
  }

  void gram(std::span<const size_t> left, std::span<const size_t> right,
            View<double> out) const override {
    plain_.gram(left, right, out);
    for (size_t j = 0; j < right.size(); ++j) {
      for (size_t i = 0; i < left.size(); ++i) out(i, j) -= lost(left[i], right[j]);
    }
  }

  const double* gram_column(size_t col, std::span<double> scratch) const override {
    const double* const plain = plain_.gram_column(col, scratch);
    for (size_t i = 0; i < cols(); ++i) scratch[i] = plain[i] - lost(i, col);
    return scratch.data();
  }

 private:
  double lost(size_t i, size_t j) const {
    const double real = constants_(i, 0) * constants_(j, 0);
    return group() == 1 ? real : real + constants_(i, 1) * constants_(j, 1);
  }

  const Columns& plain_;
  const Matrix<double>& constants_;
};

/// Centres after each product, so that a sparse matrix or a transform stays one.
class Centred final : public OperatorKind {
 public:
  Centred(Operator a, Centring centring)
      : OperatorKind({rows_left(a.rows(), centring), a.cols(), a.group()}),
        a_(std::move(a)),
        centring_(centring),
        constants_(constant_parts(a_)) {}

  void multiply(const AnyProduct& product) const override {
    multiply_each(product,
                  [&]<class T>(Transpose transpose, std::span<const T> in, std::span<T> out) {
                    const Scratch<T> whole(a_.rows() * a_.group());
                    if (transpose == Transpose::no) {
                      a_.apply<T>(as_tile(in), whole.view());
                      centre(std::span<T>(whole), a_.group(), out);
                    } else {
                      centre_adjoint(in, a_.group(), std::span<T>(whole));
                      a_.adjoint<T>(whole.view(), as_tile(out));
                    }
                  });
  }

  std::vector<double> norms() const override {
    constexpr double kRounding = 1e-12;  // of the sums that are subtracted here
    std::vector<double> norms(std::from_range, a_.norms());
    for (auto&& [col, norm] : std::views::enumerate(norms)) {
      double left = 1;
      for (size_t part = 0; part < a_.group(); ++part) {
        left -= std::pow(constants_(col * a_.group(), part) / norm, 2);
      }
      norm = left > kRounding ? norm * std::sqrt(left) : 0;
    }
    return norms;
  }

  std::optional<double> row_norm() const override {
    return centring_ == Centring::independent_rows ? a_.kind().row_norm() : std::nullopt;
  }
  bool has_column_units() const override { return a_.kind().has_column_units(); }
  std::optional<Operator> scaled(std::span<const double> factors) const override {
    return a_.kind().scaled(factors).transform(
        [&](const Operator& a) { return operator_of<Centred>(a, centring_); });
  }
  std::unique_ptr<Columns> columns() const override {
    if (!a_.offers(Offer::columns)) return nullptr;
    return std::make_unique<CentredColumns>(*this, a_.columns(), constants_);
  }

 private:
  Operator a_;
  Centring centring_;
  Matrix<double> constants_;
};

}  // namespace

Operator centred(const Operator& a, Centring centring) {
  return a.is_large() ? operator_of<Centred>(a, centring) : centred_matrix(a.dense(), centring);
}

Array centred(const Array& b, Centring centring) {
  Array result(Layout{rows_left(b.rows(), centring), b.cols(), b.complex()});
  b.visit([&](auto reals) {
    parallel_blocks(b.cols(), kTile, [&](size_t first, size_t count) {
      for (size_t col = first; col < first + count; ++col) {
        centre(reals.column(col), b.layout().group(), result.reals<double>().column(col));
      }
    });
  });
  return result;
}

Array deviations(const Operator& a) {
  Array result = Array::zeros({a.cols(), 1});
  if (a.rows() == 1) return result;
  const Operator varying = centred(a, Centring::all_rows);
  for (const auto [col, norm] : std::views::enumerate(varying.norms())) {
    result.reals<double>()(col, 0) = norm / std::sqrt(static_cast<double>(a.rows()));
  }
  return result;
}

Array intercepts(const Operator& a, const Array& b, const Array& x) {
  const Array means(Layout{1, b.cols(), b.complex()});
  parallel_blocks(b.cols(), kTile, [&](size_t first, size_t count) {
    const auto tile_of = [&](const Array& array) {
      return array.visit([&](auto reals) { return Matrix<double>(reals.columns(first, count)); });
    };
    Matrix<double> excess = tile_of(b);
    a.apply<double>(tile_of(x), excess, excess, -1);
    for (size_t col = 0; col < count; ++col) {
      for (size_t part = 0; part < a.group(); ++part) {
        means.reals<double>()(part, first + col) =
            0 - excess(part, col) - mean_offset(excess.column(col), part, a.group());
      }
    }
  });
  return means.as(x.precision(), x.complex());
}

}  // namespace stela
