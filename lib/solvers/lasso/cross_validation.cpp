#include "solvers/lasso/cross_validation.hpp"

#include <cfloat>
#include <cmath>
#include <utility>

#include "linalg/vectors.hpp"
#include "model/dense_columns.hpp"

namespace stela::lasso {
namespace {

constexpr size_t kFolds = 10;
constexpr double kFewestRows = 4;

/// A unit vector spreads over 1/Σᵢ|vᵢ|⁴ rows.
bool is_localised(const Vector<>& v, size_t group) {
  using V = Vectors<double>;
  Vector<> squares(v.size());
  V::moduli(v, group, squares);
  V::multiply(squares, squares, squares);
  return std::pow(V::dot(v, v), 2) * static_cast<double>(group) <
         kFewestRows * V::dot(squares, squares);
}

/// Which measurements a fold holds out.
struct Split {
  size_t index;
  size_t folds;
  size_t measurements;
  size_t group;
  bool centres;

  size_t held() const { return divide_up(measurements - index, folds); }
  size_t kept() const { return measurements - held(); }

  /// Centres `rows` on the kept measurements, if asked to, and then moves the held ones to `out`,
  /// if there is one, leaving zeros. The energy that the centring took follows them as one more.
  void separate(std::span<double> rows, std::span<double> out = {}) const {
    for (size_t part = 0; part < group; ++part) {
      double mean = 0;
      for (size_t round = 0; centres && round < measurements; round += folds) {
        double sum = 0;
        for (size_t i = round; i < std::min(round + folds, measurements); ++i)
          sum += i == round + index ? 0 : rows[group * i + part];
        mean += sum / static_cast<double>(kept());
      }
      for (size_t i = 0; centres && i < measurements; ++i) rows[group * i + part] -= mean;
      for (size_t k = 0; k < held(); ++k) {
        const double value = std::exchange(rows[group * (index + k * folds) + part], 0);
        if (!out.empty()) out[group * k + part] = value + mean;
      }
      if (!out.empty()) out[group * held() + part] = mean * std::sqrt(static_cast<double>(kept()));
    }
  }

  /// The mean squared error on the held measurements, given what separate() took from a residual.
  double error(std::span<const double> taken) const {
    double sum = 0;
    for (size_t row = 0; row < group * held(); ++row) {
      const double scaled_mean = taken[group * held() + row % group];
      sum += std::pow(taken[row] - scaled_mean / std::sqrt(static_cast<double>(kept())), 2);
    }
    return sum / static_cast<double>(held());
  }
};

Matrix<double> taken_rows(const Columns& a, const Split& split) {
  Matrix<double> taken(split.group * (split.held() + 1), a.cols());
  Vector<> column(a.rows());
  for (size_t j = 0; j < a.cols(); ++j) {
    a.column(j, column);
    split.separate(column, taken.column(j));
  }
  return taken;
}

/// A matrix with zeros in the held rows. It copies only those, and shares the whole Gram matrix.
class KeptRows final : public Columns {
 public:
  KeptRows(const Columns& whole, const Split& split)
      : Columns(whole.rows(), whole.cols(), whole.group()),
        whole_(whole),
        split_(split),
        taken_rows_(taken_rows(whole, split)),
        taken_(taken_rows_, group()),
        norms_(cols()) {
    for (size_t j = 0; j < cols(); ++j) {
      const double square = std::pow(whole.norms()[j], 2);
      const double left = square - std::pow(taken_.norms()[j], 2);
      norms_[j] = left > 16 * DBL_EPSILON * square ? std::sqrt(left) : 0;
    }
  }

  const Columns& taken() const { return taken_; }
  const Vector<>& norms() const override { return norms_; }

  void apply(std::span<const double> x, std::span<double> out) const override {
    whole_.apply(x, out);
    split_.separate(out);
  }

  /// The input is a residual, which has been separated.
  void correlate(std::span<const double* const> in, std::span<double* const> out) const override {
    whole_.correlate(in, out);
  }

  void gram(std::span<const size_t> left, std::span<const size_t> right,
            View<double> out) const override {
    Matrix<double> lost(left.size(), right.size());
    whole_.gram(left, right, out);
    taken_.gram(left, right, lost);
    for (size_t j = 0; j < right.size(); ++j) {
      for (size_t i = 0; i < left.size(); ++i) out(i, j) -= lost(i, j);
    }
  }

 private:
  const Columns& whole_;
  Split split_;
  Matrix<double> taken_rows_;
  DenseColumns taken_;
  Vector<> norms_;
};

}  // namespace

class Fold {
 public:
  Fold(const Problem& whole, const Split& given)
      : split(given), rows(whole.a, split), problem(rows, whole.penalty) {}

  Split split;
  KeptRows rows;
  Problem problem;
};

namespace {

/// One fold's path for a tile.
class FoldPath {
 public:
  explicit FoldPath(const Fold& fold)
      : fold_(fold), driver_(fold.problem, lasso_steps(fold.problem)) {}

  void load(const Tile& tile) {
    Matrix<double> b(tile.b());
    held_.reset(fold_.rows.taken().rows(), b.cols());
    for (size_t col = 0; col < b.cols(); ++col)
      fold_.split.separate(b.column(col), held_.column(col));
    driver_.load(tile, b);
  }

  std::vector<Rating> rate(Lambdas lambdas, const Stopping& stopping) {
    // The penalty for each measurement stays the same.
    const Split& split = fold_.split;
    const double share =
        static_cast<double>(split.kept()) / static_cast<double>(split.measurements);
    for (double& lambda : lambdas) lambda *= share;
    driver_.solve(lambdas, stopping);
    std::vector<Rating> ratings(lambdas.size());
    Vector<> residual(held_.rows());
    for (const Signal& signal : driver_.signals()) {
      Rating& rating = ratings[signal.slot];
      rating.crowding = crowding(fold_.problem, signal) / share;
      for (size_t col = 0; col < signal.x.cols(); ++col) {
        fold_.rows.taken().apply(signal.x.column(col), residual);
        const std::span held = signal.part_of(held_.view()).column(col);
        for (size_t row = 0; row < held.size(); ++row) residual[row] -= held[row];
        rating.score += split.error(residual);
      }
    }
    return ratings;
  }

 private:
  const Fold& fold_;
  Driver driver_;
  Matrix<double> held_;
};

class PredictionError final : public Criterion {
 public:
  explicit PredictionError(std::span<const std::unique_ptr<Fold>> folds) {
    for (const auto& fold : folds) paths_.emplace_back(*fold);
  }

  Kind kind() const override { return Kind::held_out; }

  void load(const Tile& tile) override {
    for (FoldPath& path : paths_) path.load(tile);
  }

  std::vector<Rating> rate(const Lambdas& lambdas, const Stopping& stopping) override {
    std::vector<std::vector<Rating>> each(paths_.size());
    parallel_for(paths_.size(), [&](size_t k) { each[k] = paths_[k].rate(lambdas, stopping); });
    std::vector<Rating> mean(lambdas.size());
    for (const std::vector<Rating>& ratings : each) {
      for (size_t slot = 0; slot < mean.size(); ++slot) {
        mean[slot].score += ratings[slot].score / static_cast<double>(each.size());
        mean[slot].crowding += ratings[slot].crowding / static_cast<double>(each.size());
      }
    }
    return mean;
  }

 private:
  std::vector<FoldPath> paths_;
};

}  // namespace

bool has_localised_columns(const Columns& a) {
  size_t nonzero = 0;
  size_t localised = 0;
  Vector<> column(a.rows());
  Vector<> before(a.rows());
  for (size_t col = 0; col < a.cols(); col += a.group()) {
    if (a.norms()[col] == 0) continue;
    a.column(col, column);
    Vectors<double>::combine(1, column, -1, before, before);
    ++nonzero;
    localised += is_localised(column, a.group()) || is_localised(before, a.group()) ? 1 : 0;
    std::swap(column, before);
  }
  return 2 * localised >= nonzero;
}

Folds::Folds(const Problem& problem, bool centres) {
  const size_t measurements = problem.a.rows() / problem.group();
  folds_.resize(std::min(kFolds, measurements));
  parallel_for(folds_.size(), [&](size_t k) {
    folds_[k] = std::make_unique<Fold>(
        problem, Split{k, folds_.size(), measurements, problem.group(), centres});
  });
}

Folds::~Folds() = default;

std::unique_ptr<Criterion> Folds::prediction_error() const {
  return std::make_unique<PredictionError>(folds_);
}

}  // namespace stela::lasso
