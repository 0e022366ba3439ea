#include "solvers/lasso/cross_validation.hpp"

#include <algorithm>
#include <cmath>

#include "base/random.hpp"
#include "linalg/vectors.hpp"
#include "metrics/nmse.hpp"

namespace stela::lasso {
namespace {

constexpr size_t kFolds = 10;
constexpr double kCrowded = 0.5;
constexpr double kFewestRows = 4;

template <class T>
View<T> row_range(View<T> matrix, size_t first, size_t count) {
  return {matrix.data + first, count, matrix.cols, matrix.stride};
}

/// A factor on the score, against an x that may predict as well as a modest one but is seldom as
/// near the truth.
double caution(const Problem& problem, const Signal& signal) {
  using V = Vectors<double>;
  if (signal.energy <= 0) return 1;
  const auto rows = static_cast<double>(problem.a.rows());
  Vector<> parts(signal.x.size());
  V::multiply(signal.x, problem.a.norms(), parts);
  // Far above 1 where large coefficients cancel each other.
  const double cancellation = V::dot(parts, parts) / (2 * signal.energy);
  // Above 1 where λ is too small to keep out even a quarter of the noise's correlations.
  const double exposure = problem.least_reach *
                          std::sqrt(V::dot(signal.residual, signal.residual) / rows) / 4 /
                          signal.lambda;
  // The held-out error of a crowded support is often low by luck, the more so with few rows.
  const double luck = 3 * std::pow(crowding(problem, signal), 2) / std::sqrt(rows);
  return std::pow((1 + cancellation) * std::max(1.0, exposure), 0.25) * std::exp(luck);
}

class PredictionError final : public Criterion {
 public:
  explicit PredictionError(const Folds& folds) : folds_(folds) {
    for (const Folds::Fold& fold : folds.all()) {
      drivers_.emplace_back(fold.rest, working_set_steps(fold.rest));
    }
  }

  void load(const Tile& tile) override {
    b_ = folds_.lay_out(tile.b());
    corrections_.assign(tile.size(), 1);
    for (size_t k = 0; k < drivers_.size(); ++k) {
      const Folds::Fold& fold = folds_.all()[k];
      drivers_[k].load(
          row_range(b_.view(), fold.first_held + fold.held.rows(), fold.rest.a.rows()));
    }
  }

  std::vector<Rating> rate(const Lambdas& lambdas) override {
    parallel_for(drivers_.size(), [&](size_t k) { drivers_[k].solve(lambdas, kSearchStopping); });
    std::vector<Rating> ratings(lambdas.size());
    for (size_t slot = 0; slot < lambdas.size(); ++slot) {
      if (!std::isnan(lambdas[slot])) ratings[slot] = rate_signal(slot);
    }
    return ratings;
  }

 private:
  /// A few rows that the others cannot predict, such as those beside a step, put a floor under the
  /// held-out error and hide all progress. Generalised cross-validation does not see them, but is
  /// erratic on a crowded support. So while the support is small, an error of over twice
  /// that estimate is drawn halfway to it, and the last such correction stays.
  Rating rate_signal(size_t slot) {
    double error = 0;
    double gcv = 0;
    double crowded = 0;
    double factor = 0;
    for (size_t k = 0; k < drivers_.size(); ++k) {
      const Folds::Fold& fold = folds_.all()[k];
      const Signal& signal = drivers_[k].signals()[slot];
      std::vector<double> predicted(fold.held.rows());
      fold.held.apply(signal.x, predicted);
      const std::span held = b_.column(slot).subspan(fold.first_held, predicted.size());
      error += squared_error<double, double>(predicted, held).error;
      factor += caution(fold.rest, signal) / static_cast<double>(drivers_.size());
      gcv += gcv_score(fold.rest, signal);
      crowded += crowding(fold.rest, signal) / static_cast<double>(drivers_.size());
    }
    const double ratio = 2 * gcv / static_cast<double>(drivers_.size() - 1) / error;
    if (crowded < kCrowded) corrections_[slot] = ratio < 1 ? std::sqrt(ratio) : 1;
    return {error * corrections_[slot] * factor, crowded};
  }

  const Folds& folds_;
  std::vector<Driver> drivers_;
  Matrix<double> b_;
  std::vector<double> corrections_;
};

}  // namespace

// A unit column spreads over 1/Σᵢ|aᵢ|⁴ rows.
bool has_localised_columns(View<const double> a, size_t group) {
  size_t nonzero = 0;
  size_t localised = 0;
  for (size_t col = 0; col < a.cols; col += group) {
    double squares = 0;
    double fourth_powers = 0;
    for (size_t row = 0; row < a.rows; row += group) {
      const double square = std::pow(modulus(&a(row, col), group), 2);
      squares += square;
      fourth_powers += square * square;
    }
    nonzero += squares > 0 ? 1 : 0;
    localised += squares * squares < kFewestRows * fourth_powers ? 1 : 0;
  }
  return 2 * localised >= nonzero;
}

Folds::Fold::Fold(View<const double> laid_out, size_t first, size_t count, Domain domain,
                  std::span<const double> weights)
    : first_held(first),
      held(row_range(laid_out, first, count), group_of(domain)),
      rest(row_range(laid_out, first + count, laid_out.rows / 2 - count), domain, weights) {}

Folds::Folds(View<const double> a, Domain domain, std::span<const double> weights)
    : group_(group_of(domain)),
      order_(Random(0, Stream::folds).sample(a.rows / group_, a.rows / group_)),
      a_(lay_out(a)) {
  const size_t rows = order_.size();
  const size_t count = std::min(kFolds, rows);
  for (size_t k = 0; k < count; ++k) {
    const size_t first = k * rows / count;
    const size_t end = (k + 1) * rows / count;
    folds_.emplace_back(a_, group_ * first, group_ * (end - first), domain, weights);
  }
}

Matrix<double> Folds::lay_out(View<const double> matrix) const {
  Matrix<double> twice(2 * matrix.rows, matrix.cols);
  for (size_t col = 0; col < matrix.cols; ++col) {
    double* const out = &twice(0, col);
    for (size_t i = 0; i < order_.size(); ++i) {
      out[group_ * i] = matrix(group_ * order_[i], col);
      if (group_ == 2) out[2 * i + 1] = matrix(2 * order_[i] + 1, col);
    }
    std::copy_n(out, matrix.rows, out + matrix.rows);
  }
  return twice;
}

std::unique_ptr<Criterion> prediction_error(const Folds& folds) {
  return std::make_unique<PredictionError>(folds);
}

}  // namespace stela::lasso
