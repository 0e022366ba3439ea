#include "solvers/lasso/search.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace stela::lasso {
namespace {

using enum Criterion::Kind;

/// The grid of scikit-learn and glmnet has 100 points over three decades. The walk takes every
/// tenth, which about halves λ.
constexpr int kTextbookPoints = 100;
constexpr int kFineSteps = 10;
const double kGridRatio = std::pow(1e-3, kFineSteps / (kTextbookPoints - 1.0));
/// The end of the grid as a share of λmax, where the columns have no spread.
constexpr double kDepth = 1e-6;

/// A smaller λ is better only if it lowers the score by this share. The score of a λ that is too
/// small can look as good as the best, while x is far worse and slow to compute.
constexpr double kLeastExactGain = 0.01;
constexpr double kLeastEstimatedGain = 0.03;

/// Between two points of the walk, a held-out error may dip by this factor.
constexpr double kRipple = 1.03;

/// Enough to compare one λ of the walk with the next. Among near-parallel columns x may still be
/// far from the final one, so a score that must be exact takes the fine accuracy.
constexpr Stopping kRough{.tol = 1, .relative_tol = 0.02, .max_iterations = 2000};
constexpr Stopping kFine{.tol = 1, .max_iterations = 2000};

/// One signal's scores at λmax, kGridRatio·λmax, ...
class Walk {
 public:
  /// The score changes more slowly with λ as the `spread` of the columns grows.
  Walk(Criterion::Kind kind, size_t rows, double spread)
      : kind_(kind),
        patience_(1 + std::log10(spread)),
        least_gain_((kind == exact ? kLeastExactGain : kLeastEstimatedGain) / patience_),
        clear_rise_(kind == exact ? 0 : 1 + 0.5 / std::sqrt(static_cast<double>(rows))) {}

  /// The score may rest on a plateau, or rise for a while, before it falls further. That happens
  /// while the support is small, and steps are cheap then, so a miss counts by the crowding.
  void add(const Rating& rating) {
    scores_.push_back(rating.score);
    if (scores_.size() == 1 || rating.score < (1 - least_gain_) * best_score()) {
      best_ = scores_.size() - 1;
      doubt_ = 0;
      return;
    }
    if (rating.is_early) return;
    const bool is_level = rating.score <= kRipple * std::ranges::min(scores_);
    if (kind_ == held_out && is_level && scores_.size() * kFineSteps <= kTextbookPoints) return;
    // While nothing has been found, the wrong columns may yet give way to the right ones.
    if (best_score() > 0.6 * scores_.front() && rating.crowding < 0.6) return;
    const double weight = rating.score > clear_rise_ * best_score() ? 4 : 2;
    doubt_ += weight * rating.crowding * rating.crowding;
    if (rating.score > 2 * best_score()) doubt_ += 0.3;
  }

  bool has_turned() const { return doubt_ >= patience_; }

  double best_point() const { return static_cast<double>(best_); }
  double best_score() const { return scores_[best_]; }

  /// The stretch of the fine grid where the lowest score may lie. It goes past the textbook's grid
  /// only as far as the walk has gained.
  std::pair<int, int> fine_range() const {
    const int end = std::max(kTextbookPoints, kFineSteps * static_cast<int>(best_ + 1));
    const auto seen = scores_ | std::views::take(end / kFineSteps + 1);
    std::pair range{end, 0};
    for (const auto [point, score] : std::views::enumerate(seen)) {
      if (score > kRipple * std::ranges::min(seen)) continue;
      range = {std::min(range.first, std::max(0, kFineSteps * (static_cast<int>(point) - 1) + 1)),
               std::min(end, kFineSteps * (static_cast<int>(point) + 1))};
    }
    return range;
  }

  /// The vertex of the parabola through the best point and its neighbours.
  double interpolated_point() const {
    if (best_ == 0 || best_ + 1 == scores_.size()) return best_point();
    const double before = scores_[best_ - 1] - best_score();
    const double after = scores_[best_ + 1] - best_score();
    const double shift = (before - after) / (before + after) / 2;
    return best_point() + (std::isfinite(shift) ? std::clamp(shift, -0.5, 0.5) : 0);
  }

 private:
  Criterion::Kind kind_;
  double patience_;
  double least_gain_;
  double clear_rise_;  // a factor on the score that is more than its noise
  std::vector<double> scores_;
  size_t best_ = 0;
  double doubt_ = 0;
};

/// The largest ratio between the reaches of two columns, within reason.
double column_spread(const Problem& problem) {
  return problem.most_reach > 0 ? std::min(problem.most_reach / problem.least_reach, 1 / kDepth)
                                : 1;
}

}  // namespace

Lambdas best_lambdas(const Problem& problem, Criterion& criterion, const Lambdas& largest) {
  const size_t count = largest.size();
  const Criterion::Kind kind = criterion.kind();
  const double spread = column_spread(problem);
  std::vector<Walk> walks(count, Walk(kind, problem.a.rows(), spread));
  Lambdas lambdas(count);
  const auto move_to = [&](const auto& point_of) {
    for (size_t i = 0; i < count; ++i)
      lambdas[i] = largest[i] * std::pow(kGridRatio, point_of(walks[i]));
  };
  const double points = 1 + std::log(kDepth / spread) / std::log(kGridRatio);
  for (int point = 0; point < points && !std::ranges::all_of(walks, &Walk::has_turned); ++point) {
    move_to([&](const Walk& walk) { return walk.has_turned() ? kSkip : point; });
    const std::vector<Rating> ratings = criterion.rate(lambdas, kind == exact ? kFine : kRough);
    for (size_t i = 0; i < count; ++i) {
      if (!std::isnan(lambdas[i])) walks[i].add(ratings[i]);
    }
  }

  // A closer look, at the points that may beat the walk's best.
  Lambdas best(count);
  std::vector<double> scores(count, INFINITY);
  const auto try_out = [&](const auto& point_of) {
    move_to(point_of);
    if (std::ranges::all_of(lambdas, [](double lambda) { return std::isnan(lambda); })) return;
    const std::vector<Rating> ratings = criterion.rate(lambdas, kFine);
    for (size_t i = 0; i < count; ++i) {
      if (std::isnan(lambdas[i]) || ratings[i].score >= scores[i]) continue;
      best[i] = lambdas[i];
      scores[i] = ratings[i].score;
    }
  };
  if (kind == held_out) {
    for (int step = 0; step < points * kFineSteps; ++step) {
      try_out([&](const Walk& walk) {
        const auto [first, end] = walk.fine_range();
        return step >= first && step < end ? static_cast<double>(step) / kFineSteps : kSkip;
      });
    }
    return best;
  }
  move_to([&](const Walk& walk) {
    return kind == exact ? walk.best_point() : walk.interpolated_point();
  });
  best = lambdas;
  if (kind == exact) {
    std::ranges::transform(walks, scores.begin(), &Walk::best_score);
    try_out([](const Walk& walk) { return walk.interpolated_point(); });
  }
  return best;
}

}  // namespace stela::lasso
