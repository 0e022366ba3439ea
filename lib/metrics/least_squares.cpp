#include "metrics/least_squares.hpp"

#include <algorithm>
#include <cfloat>
#include <optional>
#include <ranges>

#include "linalg/cholesky.hpp"
#include "linalg/factor.hpp"
#include "linalg/unit_scale.hpp"
#include "linalg/vectors.hpp"

namespace stela {
namespace {

using Kernels = Vectors<double>;

/// Some columns of an operator with unit columns, held densely.
class DirectFit {
 public:
  DirectFit(const Columns& columns, std::span<const size_t> reals)
      : atoms_(columns.rows(), reals.size()) {
    for (const auto [k, col] : std::views::enumerate(reals)) columns.column(col, atoms_.column(k));
    if (factorise(columns, reals)) return;
    const Array atoms(Layout{atoms_.rows(), atoms_.cols()});
    copy(atoms_.view(), atoms.reals<double>());
    const auto size = static_cast<double>(std::max(atoms.rows(), atoms.cols()));
    inverse_ = pseudoinverse(atoms, size * DBL_EPSILON);
  }

  /// Overwrites `residual`, which comes as b.
  Vector<> solve(std::span<double> residual) const {
    Vector<> fit(atoms_.cols());
    if (inverse_) {
      const Array found = product(inverse_, Array::borrow({residual.size(), 1}, residual.data()));
      fit.assign(found.reals<double>().column(0));
      return fit;
    }
    Vector<> step(atoms_.cols());
    for (int pass = 0; pass < kPasses; ++pass) {
      for (size_t k = 0; k < step.size(); ++k) step[k] = Kernels::dot(atoms_.column(k), residual);
      factor_.solve(step);
      for (size_t k = 0; k < step.size(); ++k) {
        fit[k] += step[k];
        Kernels::combine(1, residual, -step[k], atoms_.column(k), residual);
      }
    }
    return fit;
  }

 private:
  /// The normal equations lose about ε over the least pivot, which a second pass wins back.
  static constexpr double kLeastPivot = 1e-6;
  static constexpr int kPasses = 2;

  /// False if the columns are too near to dependent.
  bool factorise(const Columns& columns, std::span<const size_t> reals) {
    if (reals.size() > columns.rows()) return false;
    Matrix<double> gram(reals.size(), reals.size());
    columns.gram(reals, reals, gram);
    Vector<> coupling;
    for (size_t k = 0; k < reals.size(); ++k) {
      coupling.assign(gram.column(k).first(k));
      factor_.append(coupling, gram(k, k), kLeastPivot);
      if (gram(k, k) - Kernels::dot(coupling, coupling) < kLeastPivot) return false;
    }
    return true;
  }

  Matrix<double> atoms_;
  Cholesky factor_;
  Array inverse_;
};

/// The same by conjugate gradients on the normal equations (Björck, 1996, Algorithm 7.4.1), for an
/// operator whose columns are too many or too long to write out.
Vector<> iterative_fit(const Operator& unit, std::span<const size_t> reals, View<double> residual) {
  constexpr double kTolerance = 1e-10;  // of the gradient, below any noise that data has
  constexpr int kMostIterations = 2000;
  Vector<> fit(reals.size());
  Vector<> gradient(reals.size());
  Vector<> direction(reals.size());
  Matrix<double> whole(unit.cols() * unit.group(), 1);
  Matrix<double> spread(whole.rows(), 1);
  Matrix<double> image(residual.rows, 1);
  double first = 0;
  double before = INFINITY;
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    unit.adjoint<double>(residual, whole);
    for (const auto [k, real] : std::views::enumerate(reals)) gradient[k] = whole(real, 0);
    const double energy = Kernels::dot(gradient, gradient);
    if (iteration == 0) first = energy;
    if (energy <= kTolerance * kTolerance * first) break;
    Kernels::combine(1, gradient, energy / std::exchange(before, energy), direction, direction);
    for (const auto [k, real] : std::views::enumerate(reals)) spread(real, 0) = direction[k];
    unit.apply<double>(spread, image);
    const double step = energy / Kernels::dot(image.column(0), image.column(0));
    Kernels::combine(1, fit, step, direction, fit);
    Kernels::combine(1, residual.column(0), -step, image.column(0), residual.column(0));
  }
  return fit;
}

}  // namespace

void fit_on_support(const Operator& a, const std::vector<size_t>& support, View<const double> b,
                    View<double> x) {
  const size_t group = a.group();
  const std::span<const double> scales = a.scales();
  std::vector<size_t> reals;
  for (const size_t col : support) {
    if (scales[col] > 0) reals.append_range(std::views::iota(col * group, (col + 1) * group));
  }
  for (size_t col = 0; col < x.cols; ++col) std::ranges::fill(x.column(col), 0);
  if (reals.empty()) return;

  std::optional<DirectFit> direct;
  if (!a.is_large()) direct.emplace(a.normalized().columns(), reals);
  for (size_t col = 0; col < x.cols; ++col) {
    Matrix<double> residual(b.columns(col, 1));
    const std::span signal = residual.column(0);
    const double scale = unit_scale(Kernels::max_norm(signal, 1));
    Kernels::combine(scale, signal, 0, signal, signal);
    const Vector<> fit =
        direct ? direct->solve(signal) : iterative_fit(a.normalized(), reals, residual);
    for (const auto [k, real] : std::views::enumerate(reals)) {
      x(real, col) = fit[k] / scale / scales[real / group];
    }
  }
}

void refit_on_support(const Operator& a, std::span<const double> b, std::span<double> x) {
  const size_t group = a.group();
  std::vector<size_t> support;
  for (size_t col = 0; col < a.cols(); ++col) {
    if (x[col * group] != 0 || x[col * group + group - 1] != 0) support.push_back(col);
  }
  fit_on_support(a, support, {b.data(), b.size(), 1, b.size()}, {x.data(), x.size(), 1, x.size()});
}

}  // namespace stela
