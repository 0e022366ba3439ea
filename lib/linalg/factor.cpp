#include "linalg/factor.hpp"

#include <armadillo>
#include <optional>

#include "base/blas.hpp"
#include "base/error.hpp"
#include "base/threads.hpp"

namespace stela {
namespace {

constexpr size_t kBlock = 256;

// Working through a·aᴴ squares the condition number; down to here ten digits remain.
constexpr double kLeastGramRatio = 1e-6;

/// Calls `action` with an Armadillo matrix over the entries of `a`.
template <class Action>
auto with_matrix(const Array& a, Action action) {
  const BlasScope blas;
  if (a.complex()) {
    return action(arma::cx_mat(reinterpret_cast<arma::cx_double*>(a.data()), a.rows(), a.cols(),
                               false, true));
  }
  return action(arma::mat(reinterpret_cast<double*>(a.data()), a.rows(), a.cols(), false, true));
}

template <class Entry>
arma::Mat<Entry> columns_of(const Array& a, size_t first, size_t count) {
  return {reinterpret_cast<Entry*>(a.data()) + first * a.rows(), a.rows(), count, false, true};
}

template <class Entry>
Array to_array(const arma::Mat<Entry>& matrix) {
  const Layout layout{matrix.n_rows, matrix.n_cols, arma::is_cx<Entry>::value};
  return matrix.empty() ? Array(layout) : Array::borrow(layout, matrix.memptr()).clone();
}

/// LAPACK's workspace is allocated out of our sight, so ask for it first.
void require_workspace(const Array& a) {
  require_memory(6.0 * static_cast<double>(a.layout().bytes()), "factorising the dictionary");
}

/// The smaller of a·aᴴ and aᴴ·a.
Array small_gram(const Array& a) {
  require_workspace(a);
  return with_matrix(a, [&]<class Entry>(const arma::Mat<Entry>& matrix) {
    using Mat = arma::Mat<Entry>;
    return to_array(a.rows() <= a.cols() ? Mat(matrix * matrix.t()) : Mat(matrix.t() * matrix));
  });
}

bool gram_suffices(double eigenvalue_ratio, double cutoff) {
  return eigenvalue_ratio > std::max(kLeastGramRatio, cutoff * cutoff);
}

std::vector<double> reciprocals(std::vector<double> values) {
  for (double& value : values) value = 1 / value;
  return values;
}

/// Several times faster than the SVD itself, but only for a well-conditioned `a`.
std::optional<Factors> factors_through_gram(const Array& a, double cutoff) {
  return with_matrix(
      small_gram(a), [&]<class Entry>(const arma::Mat<Entry>& gram) -> std::optional<Factors> {
        arma::vec squares;
        arma::Mat<Entry> vectors;
        if (!arma::eig_sym(squares, vectors, gram) ||
            !gram_suffices(squares.front() / squares.back(), cutoff)) {
          return std::nullopt;
        }
        const auto values =
            arma::conv_to<std::vector<double>>::from(arma::sqrt(arma::reverse(squares)));
        const Array near = to_array(arma::Mat<Entry>(arma::fliplr(vectors)));
        const bool wide = a.rows() <= a.cols();
        const Array far =
            product(wide ? adjoint_of(a) : a, scale_columns(near, reciprocals(values)));
        return wide ? Factors{near, values, far} : Factors{far, values, near};
      });
}

Factors factors_directly(const Array& a, double cutoff) {
  return with_matrix(a, [&]<class Entry>(const arma::Mat<Entry>& matrix) {
    arma::Mat<Entry> u;
    arma::Mat<Entry> v;
    arma::vec values;
    if (!arma::svd_econ(u, values, v, matrix) &&
        !arma::svd_econ(u, values, v, matrix, "both", "std")) {
      throw Error("the singular value decomposition of the dictionary did not converge");
    }
    size_t rank = 0;
    while (rank < values.size() && values[rank] > cutoff * values.front()) ++rank;
    return Factors{to_array(u).columns(0, rank),
                   {values.begin(), values.begin() + rank},
                   to_array(v).columns(0, rank)};
  });
}

}  // namespace

Matrix<double> embed(const Array& a, size_t group) {
  if (group == 1) return Matrix<double>(a.reals<double>());
  const Array both_parts = a.as(Precision::f64, true);
  const View<double> parts = both_parts.reals<double>();
  Matrix<double> result(parts.rows, 2 * parts.cols);
  for (size_t col = 0; col < parts.cols; ++col) {
    for (size_t row = 0; row < parts.rows; row += 2) {
      result(row, 2 * col) = result(row + 1, 2 * col + 1) = parts(row, col);
      result(row + 1, 2 * col) = parts(row + 1, col);
      result(row, 2 * col + 1) = -parts(row + 1, col);
    }
  }
  return result;
}

Array product(const Array& a, const Array& b) {
  Array result(Layout{a.rows(), b.cols(), a.complex()});
  with_matrix(a, [&]<class Entry>(const arma::Mat<Entry>& left) {
    parallel_blocks(b.cols(), kBlock, [&](size_t first, size_t count) {
      columns_of<Entry>(result, first, count) = left * columns_of<Entry>(b, first, count);
    });
  });
  return result;
}

Array adjoint_of(const Array& a) {
  Array result = a.transposed();
  if (a.complex()) {
    const View<double> parts = result.reals<double>();
    for (size_t i = 1; i < parts.rows * parts.cols; i += 2) parts.data[i] = -parts.data[i];
  }
  return result;
}

Array scale_columns(const Array& a, std::span<const double> factors) {
  Array result(Layout{a.rows(), a.cols(), a.complex()});
  a.visit([&](auto reals) {
    parallel_blocks(a.cols(), divide_up(1 << 20, reals.rows + 1), [&](size_t first, size_t count) {
      for (size_t col = first; col < first + count; ++col) {
        std::ranges::transform(reals.column(col), result.reals<double>().column(col).begin(),
                               [factor = factors[col]](double entry) { return entry * factor; });
      }
    });
  });
  return result;
}

double largest_off_diagonal(const Array& a, const Array& b) {
  const size_t blocks = divide_up(a.cols(), kBlock);
  std::vector<double> largest(blocks);
  with_matrix(a, [&]<class Entry>(const arma::Mat<Entry>&) {
    parallel_blocks(a.cols(), kBlock, [&](size_t top, size_t height) {
      double square = 0;
      for (size_t left = top; left < b.cols(); left += kBlock) {
        arma::Mat<Entry> block = columns_of<Entry>(a, top, height).t() *
                                 columns_of<Entry>(b, left, std::min(kBlock, b.cols() - left));
        if (left == top) block.diag().zeros();
        for (const Entry entry : block) square = std::max(square, std::norm(entry));
      }
      largest[top / kBlock] = std::sqrt(square);
    });
  });
  return *std::max_element(largest.begin(), largest.end());
}

double largest_singular_value(const Array& a) {
  return with_matrix(small_gram(a), [](const auto& gram) {
    arma::vec squares;
    if (!arma::eig_sym(squares, gram)) throw Error("the norm of the dictionary overflows");
    return std::sqrt(std::max(0.0, squares.back()));
  });
}

Factors singular_factors(const Array& a, double cutoff) {
  if (auto factors = factors_through_gram(a, cutoff)) return *std::move(factors);
  return factors_directly(a, cutoff);
}

Array pseudoinverse(const Array& a, double cutoff) {
  const Array inverse = with_matrix(small_gram(a), [&]<class Entry>(const arma::Mat<Entry>& gram) {
    arma::Mat<Entry> result;
    double ratio = 0;
    return arma::inv_sympd(result, ratio, gram) && gram_suffices(ratio, cutoff) ? to_array(result)
                                                                                : Array();
  });
  if (inverse)
    return a.rows() <= a.cols() ? adjoint_of(product(inverse, a)) : product(inverse, adjoint_of(a));
  const Factors factors = factors_directly(a, cutoff);
  return product(scale_columns(factors.v, reciprocals(factors.values)), adjoint_of(factors.u));
}

}  // namespace stela
