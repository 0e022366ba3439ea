#include "metrics/signal_scores.hpp"

#include <cmath>
#include <numeric>

#include "base/threads.hpp"
#include "linalg/unit_scale.hpp"
#include "linalg/vectors.hpp"
#include "metrics/least_squares.hpp"
#include "model/centred.hpp"

namespace stela {
namespace {

using Kernels = Vectors<double>;

constexpr size_t kTile = 24;

Matrix<double> tile_of(const Array& array, size_t first, size_t count) {
  Matrix<double> tile;
  if (array) array.columns(first, count).visit([&](auto part) { tile = Matrix<double>(part); });
  return tile;
}

long double energy(std::span<const double> x) {
  constexpr double kLeastExact = 1e-280;  // below it, squares that matter may have underflowed
  const double sum = Kernels::dot(x, x);
  if (sum > kLeastExact && std::isfinite(sum)) return sum;
  return std::transform_reduce(x.begin(), x.end(), 0.0L, std::plus(),
                               [](long double entry) { return entry * entry; });
}

/// Σⱼ wⱼ·values[group·j], with ones for absent weights.
double weighted_sum(std::span<const double> values, size_t group, const Matrix<double>& weights) {
  if (weights.rows() == 0) return Kernels::l1_norm(values, 1) / static_cast<double>(group);
  double sum = 0;
  for (size_t j = 0; j < weights.rows(); ++j) sum += weights(j, 0) * values[group * j];
  return sum;
}

/// A few signals in float64, with the scores that each part of them gives.
class Tile {
 public:
  Tile(const Estimates& estimates, size_t first, size_t count)
      : group_(estimates.x_hat.layout().group()),
        x_hat_(tile_of(estimates.x_hat, first, count)),
        x_(tile_of(estimates.x, first, count)),
        b_(tile_of(estimates.b, first, count)),
        intercept_(tile_of(estimates.intercept, first, count)),
        scratch_(x_hat_.rows(), 2) {
    supports_.reshape(x_hat_.rows(), 2);
  }

  void score_measurements(const Operator& a, std::span<SignalScore> scores) {
    Matrix<double> residual(b_.rows(), b_.cols());
    a.apply<double>(x_hat_, residual, b_, -1);
    for (size_t col = 0; col < scores.size(); ++col) {
      for (size_t i = 0; intercept_.cols() > 0 && i < residual.rows(); ++i) {
        residual(i, col) += intercept_(i % group_, col);
      }
      scores[col].measurement = {energy(residual.column(col)), energy(b_.column(col))};
    }
  }

  void score_penalty(const PenaltyTerms& terms, const Matrix<double>& weights,
                     const Matrix<double>& ridge_weights, std::span<SignalScore> scores) {
    const Matrix<double> in_basis = terms.basis ? analysed(*terms.basis, x_hat_) : Matrix<double>();
    const View<const double> all = (terms.basis ? in_basis : x_hat_).view();
    const std::span<double> squares = scratch_.column(0);
    for (size_t leader = 0; leader < scores.size(); leader += terms.joint) {
      const long double scale = row_energies(all.columns(leader, terms.joint), squares);
      if (terms.ridge > 0) {
        scores[leader].ridge_term =
            terms.ridge / 2 * weighted_sum(squares, group_, ridge_weights) / scale / scale;
      }
      for (double& square : squares) square = std::sqrt(square);
      scores[leader].l1_norm = weighted_sum(squares, group_, weights) / scale;
    }
  }

  /// It leaves x̂ and x in a unit of their own, so it comes last.
  void score_estimate(size_t col, const SupportThreshold& threshold, SignalScore& score) {
    score.estimate = error_against_truth(x_hat_.column(col), col);
    const double unit = group_ == 1 ? 1 : unit_scale(Kernels::max_norm(x_.column(col), 1));
    for (const std::span column : {x_hat_.column(col), x_.column(col)}) {
      if (unit != 1) Kernels::combine(unit, column, 0, column, column);
    }
    const double cut =
        threshold.value * (threshold.relative ? Kernels::max_norm(x_.column(col), group_) : unit);
    const std::span<double> moduli = scratch_.column(0);
    Kernels::moduli(x_hat_.column(col), group_, moduli);
    supports_.gather(0, moduli, cut);
    supports_.gather(1, x_.column(col), cut, group_);
    const size_t hits =
        std::ranges::count_if(supports_.indices(1), [&](size_t i) { return moduli[i] > cut; });
    score.found = supports_.indices(0).size() / group_;
    score.present = supports_.indices(1).size() / group_;
    score.hits = hits / group_;
  }

  void score_oracle(const Operator& a, const Array& b, std::span<SignalScore> scores) {
    for (size_t col = 0; col < scores.size(); ++col) {
      copy(x_.view().columns(col, 1), scratch_.view());
      refit_on_support(a, b.reals<double>().column(col), scratch_.column(0));
      scores[col].oracle = error_against_truth(scratch_.column(0), col);
    }
  }

 private:
  static Matrix<double> analysed(const Operator& basis, const Matrix<double>& signals) {
    Matrix<double> coefficients(signals.rows(), signals.cols());
    basis.adjoint<double>(signals, coefficients);
    return coefficients;
  }

  /// Gives each real the energy of its row of `x`, scaled by the square of the number returned.
  double row_energies(View<const double> x, std::span<double> energies) {
    double largest = 0;
    for (size_t col = 0; col < x.cols; ++col) {
      largest = std::max(largest, Kernels::max_norm(x.column(col), 1));
    }
    const double scale = unit_scale(largest);
    const std::span<double> term = scratch_.column(1);
    std::ranges::fill(energies, 0);
    for (size_t col = 0; col < x.cols; ++col) {
      Kernels::combine(scale, x.column(col), 0, x.column(col), term);
      Kernels::multiply(term, term, term);
      Kernels::combine(1, energies, 1, term, energies);
    }
    for (size_t i = 0; group_ == 2 && i < energies.size(); i += 2) {
      energies[i] = energies[i + 1] += energies[i];
    }
    return scale;
  }

  WideError error_against_truth(std::span<const double> estimate, size_t col) {
    Kernels::combine(1, estimate, -1, x_.column(col), scratch_.column(1));
    return {energy(scratch_.column(1)), energy(x_.column(col))};
  }

  size_t group_;
  Matrix<double> x_hat_;
  Matrix<double> x_;
  Matrix<double> b_;
  Matrix<double> intercept_;
  Matrix<double> scratch_;
  SparseColumns<double> supports_;
};

}  // namespace

SignalScore& SignalScore::operator+=(const SignalScore& other) {
  estimate += other.estimate;
  measurement += other.measurement;
  oracle += other.oracle;
  l1_norm += other.l1_norm;
  ridge_term += other.ridge_term;
  found += other.found;
  present += other.present;
  hits += other.hits;
  return *this;
}

std::vector<SignalScore> score_signals(const Estimates& estimates, const ScoreOptions& options) {
  std::vector<SignalScore> all(estimates.x_hat.cols());
  const Matrix<double> weights = tile_of(estimates.penalty.weights, 0, 1);
  const Matrix<double> ridge_weights = tile_of(estimates.penalty.ridge_weights, 0, 1);
  const size_t joint = estimates.penalty.joint;
  parallel_blocks(all.size(), divide_up(kTile, joint) * joint, [&](size_t first, size_t count) {
    const std::span<SignalScore> scores = std::span(all).subspan(first, count);
    Tile tile(estimates, first, count);
    if (estimates.b) {
      tile.score_measurements(*estimates.dictionary, scores);
      tile.score_penalty(estimates.penalty, weights, ridge_weights, scores);
    }
    if (options.oracle) {
      const Array b = estimates.b.columns(first, count);
      tile.score_oracle(
          estimates.centred.value_or(*estimates.dictionary),
          estimates.centred ? centred(b, Centring::all_rows) : b.as(Precision::f64, b.complex()),
          scores);
    }
    for (size_t col = 0; estimates.x && col < count; ++col) {
      tile.score_estimate(col, options.support_threshold, scores[col]);
    }
  });
  return all;
}

}  // namespace stela
