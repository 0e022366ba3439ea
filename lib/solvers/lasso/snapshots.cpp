#include "solvers/lasso/snapshots.hpp"

#include <cmath>

#include "linalg/gathered.hpp"
#include "linalg/vectors.hpp"
#include "solvers/tile.hpp"

namespace stela::lasso {
namespace {

using V = Vectors<double>;

/// Orthonormal columns that span the rows of b, by Gram-Schmidt. A row that a second pass still
/// halves depends on the others (Kahan and Parlett), and leaves a zero column.
Matrix<double> row_basis(View<const double> b) {
  Matrix<double> basis(b.cols, b.rows);
  for (size_t i = 0; i < b.rows; ++i) {
    const std::span own = basis.column(i);
    for (size_t col = 0; col < b.cols; ++col) own[col] = b(i, col);
    double norms[2] = {};
    for (double& norm : norms) {
      for (size_t k = 0; k < i; ++k)
        V::combine(1, own, -V::dot(own, basis.column(k)), basis.column(k), own);
      norm = std::sqrt(V::dot(own, own));
    }
    V::combine(norms[1] > norms[0] / 2 ? 1 / norms[1] : 0, own, 0, own, own);
  }
  return basis;
}

/// factor·wide·basis, or nothing if `wide` is absent.
Array narrowed(View<const double> wide, View<const double> basis, double factor, bool complex) {
  if (wide.cols == 0) return {};
  Array narrow(Layout{wide.rows / (complex ? 2 : 1), basis.cols, complex});
  const std::vector columns = column_list(wide);
  for (size_t k = 0; k < basis.cols; ++k) {
    const std::span out = narrow.reals<double>().column(k);
    linear_combination(columns, basis.column(k), out);
    for (double& value : out) value *= factor;
  }
  return narrow;
}

/// Calls take(column, x) for each column of factor·narrow·basisᵀ.
template <class Take>
void widen(View<const double> narrow, View<const double> basis, double factor, const Take& take) {
  const std::vector columns = column_list(narrow);
  std::vector<double> row(basis.cols);
  std::vector<double> x(narrow.rows);
  for (size_t col = 0; col < basis.rows; ++col) {
    for (size_t k = 0; k < row.size(); ++k) row[k] = factor * basis(col, k);
    linear_combination(columns, row, x);
    take(col, x);
  }
}

class FewerSnapshots final : public Method {
 public:
  FewerSnapshots(std::unique_ptr<Method> narrow, size_t joint)
      : narrow_(std::move(narrow)), joint_(joint) {}

  void solve(const Batch& batch, const Array& x_hat, std::span<Outcome> outcomes) const override {
    for_each_tile(
        batch, {joint_, joint_}, [] { return 0; },
        [&](int, const Tile& tile) {
          std::ranges::fill(tile.part_of(outcomes), solve_group(tile, x_hat));
        });
  }

 private:
  Outcome solve_group(const Tile& tile, const Array& x_hat) const {
    const Matrix<double> basis = row_basis(tile.b());
    const double scale = tile.scale(0);
    const Array x(Layout{x_hat.rows(), basis.cols(), x_hat.complex()});
    Batch batch{narrowed(tile.b(), basis, 1 / scale, x.complex()),
                {},
                narrowed(tile.start(), basis, 1 / scale, x.complex()),
                {}};
    const Observer observer = tile.observer();
    if (observer) {
      batch.observer = [&](size_t k, size_t step, std::span<const double> own) {
        std::ranges::copy(own, x.reals<double>().column(k).begin());
        if (k + 1 < x.cols()) return;
        widen(x.reals<double>(), basis, scale,
              [&](size_t col, const auto& wide) { observer(col, step, wide); });
      };
    }
    std::vector<Outcome> outcomes(x.cols());
    narrow_->solve(batch, x, outcomes);
    widen(x.reals<double>(), basis, scale,
          [&](size_t col, const auto& wide) { tile.store(col, wide, x_hat); });
    return outcomes[0];
  }

  std::unique_ptr<Method> narrow_;
  size_t joint_;
};

}  // namespace

std::unique_ptr<Method> with_fewer_snapshots(std::unique_ptr<Method> narrow, size_t joint) {
  return std::make_unique<FewerSnapshots>(std::move(narrow), joint);
}

}  // namespace stela::lasso
