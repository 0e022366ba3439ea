#include "metrics/signal_scores.hpp"

#include "base/threads.hpp"
#include "linalg/vectors.hpp"
#include "metrics/least_squares.hpp"

namespace stela {
namespace {

using Kernels = Vectors<double>;

constexpr size_t kTile = 24;

Matrix<double> tile_of(const Array& array, size_t first, size_t count) {
  Matrix<double> tile;
  if (array) array.columns(first, count).visit([&](auto part) { tile = Matrix<double>(part); });
  return tile;
}

/// The weight of each real of a signal.
Matrix<double> weights_by_real(const Array& weights, const Layout& signals) {
  const Matrix<double> given = tile_of(weights, 0, 1);
  Matrix<double> spread(given.rows() * signals.group(), 1);
  for (size_t i = 0; i < spread.rows(); ++i) spread(i, 0) = given(i / signals.group(), 0);
  return spread;
}

/// A few signals in float64, with the scores that each part of them gives.
class Tile {
 public:
  Tile(const Estimates& estimates, size_t first, size_t count)
      : group_(estimates.x_hat.layout().group()),
        x_hat_(tile_of(estimates.x_hat, first, count)),
        x_(tile_of(estimates.x, first, count)),
        b_(tile_of(estimates.b, first, count)),
        scratch_(x_hat_.rows(), 2) {
    supports_.reshape(x_hat_.rows(), 2);
  }

  void score_measurements(const Dictionary& dictionary, const Matrix<double>& weights,
                          std::span<SignalScore> scores) {
    Matrix<double> residual(b_.rows(), b_.cols());
    dictionary.forward<double>().multiply(x_hat_, residual, b_, -1);
    for (size_t col = 0; col < scores.size(); ++col) {
      scores[col].measurement = {energy(residual.column(col)), energy(b_.column(col))};
      std::span<double> penalised = x_hat_.column(col);
      if (weights.rows() > 0) {
        Kernels::multiply(penalised, weights.column(0), scratch_.column(0));
        penalised = scratch_.column(0);
      }
      scores[col].l1_norm = Kernels::l1_norm(penalised, group_);
    }
  }

  void score_estimate(size_t col, const SupportThreshold& threshold, SignalScore& score) {
    score.estimate = error_against_truth(x_hat_.column(col), col);
    const double scale = threshold.relative ? Kernels::max_norm(x_.column(col), group_) : 1;
    const double cut = threshold.value * scale;
    const std::span<double> moduli = scratch_.column(0);
    Kernels::moduli(x_hat_.column(col), group_, moduli);
    supports_.gather(0, moduli, cut);
    supports_.gather(1, x_.column(col), cut, group_);
    const auto present = supports_.indices(1);
    const size_t hits =
        std::count_if(present.begin(), present.end(), [&](size_t i) { return moduli[i] > cut; });
    score.found = supports_.indices(0).size() / group_;
    score.present = present.size() / group_;
    score.hits = hits / group_;
  }

  SquaredError oracle_error(const Dictionary& dictionary, size_t col) {
    copy(x_.view().columns(col, 1), scratch_.view());
    refit_on_support(dictionary, b_.column(col), scratch_.column(0));
    return error_against_truth(scratch_.column(0), col);
  }

 private:
  static double energy(std::span<const double> x) { return Kernels::dot(x, x); }

  SquaredError error_against_truth(std::span<const double> estimate, size_t col) {
    Kernels::combine(1, estimate, -1, x_.column(col), scratch_.column(1));
    return {energy(scratch_.column(1)), energy(x_.column(col))};
  }

  size_t group_;
  Matrix<double> x_hat_;
  Matrix<double> x_;
  Matrix<double> b_;
  Matrix<double> scratch_;
  SparseColumns<double> supports_;
};

}  // namespace

SignalScore& SignalScore::operator+=(const SignalScore& other) {
  estimate += other.estimate;
  measurement += other.measurement;
  oracle += other.oracle;
  l1_norm += other.l1_norm;
  found += other.found;
  present += other.present;
  hits += other.hits;
  return *this;
}

std::vector<SignalScore> score_signals(const Estimates& estimates, const ScoreOptions& options) {
  std::vector<SignalScore> all(estimates.x_hat.cols());
  const Matrix<double> weights = weights_by_real(options.weights, estimates.x_hat.layout());
  parallel_blocks(all.size(), kTile, [&](size_t first, size_t count) {
    const std::span<SignalScore> scores = std::span(all).subspan(first, count);
    Tile tile(estimates, first, count);
    if (estimates.b) tile.score_measurements(*estimates.dictionary, weights, scores);
    for (size_t col = 0; estimates.x && col < count; ++col) {
      tile.score_estimate(col, options.support_threshold, scores[col]);
      if (options.oracle) scores[col].oracle = tile.oracle_error(*estimates.dictionary, col);
    }
  });
  return all;
}

}  // namespace stela
