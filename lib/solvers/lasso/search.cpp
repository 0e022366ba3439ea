#include "solvers/lasso/search.hpp"

#include <algorithm>
#include <cmath>

namespace stela::lasso {
namespace {

constexpr double kGridRatio = 0.5;
/// The end of the grid as a share of λmax, where the columns have no spread.
constexpr double kDepth = 1e-6;

/// A smaller λ is better only if it lowers the score by this share. The score of a λ that is too
/// small can look as good as the best, while x is far worse and slow to compute.
constexpr double kLeastExactGain = 0.01;
constexpr double kLeastEstimatedGain = 0.03;

/// One signal's scores at λmax, kGridRatio·λmax, ...
class Walk {
 public:
  /// The score changes more slowly with λ as the `spread` of the columns grows.
  Walk(bool exact, size_t rows, double spread)
      : patience_(1 + std::log10(spread)),
        least_gain_((exact ? kLeastExactGain : kLeastEstimatedGain) / patience_),
        clear_rise_(exact ? 0 : 1 + 0.5 / std::sqrt(static_cast<double>(rows))) {}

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
    // While nothing has been found, the wrong columns may yet give way to the right ones.
    if (best_score() > 0.6 * scores_.front() && rating.crowding < 0.6) return;
    const double weight = rating.score > clear_rise_ * best_score() ? 4 : 2;
    doubt_ += weight * rating.crowding * rating.crowding;
    if (rating.score > 2 * best_score()) doubt_ += 0.3;
  }

  bool has_turned() const { return doubt_ >= patience_; }

  double best_point() const { return static_cast<double>(best_); }
  double best_score() const { return scores_[best_]; }

  /// The vertex of the parabola through the best point and its neighbours.
  double interpolated_point() const {
    if (best_ == 0 || best_ + 1 == scores_.size()) return best_point();
    const double before = scores_[best_ - 1] - best_score();
    const double after = scores_[best_ + 1] - best_score();
    const double shift = (before - after) / (before + after) / 2;
    return best_point() + (std::isfinite(shift) ? std::clamp(shift, -0.5, 0.5) : 0);
  }

 private:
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

double crowding(const Problem& problem, const Signal& signal) {
  const auto nonzeros = std::ranges::count_if(signal.x, [](double value) { return value != 0; });
  return static_cast<double>(nonzeros) /
         static_cast<double>(std::min(problem.a.rows(), problem.a.cols()));
}

Lambdas best_lambdas(const Problem& problem, Criterion& criterion, const Lambdas& largest) {
  const size_t count = largest.size();
  const auto at = [&](size_t slot, double point) {
    return largest[slot] * std::pow(kGridRatio, point);
  };
  const double spread = column_spread(problem);
  std::vector<Walk> walks(count, Walk(criterion.is_exact(), problem.a.rows(), spread));
  Lambdas lambdas(count);
  const double points = 1 + std::log(kDepth / spread) / std::log(kGridRatio);
  for (int point = 0; point < points && !std::ranges::all_of(walks, &Walk::has_turned); ++point) {
    for (size_t i = 0; i < count; ++i) lambdas[i] = walks[i].has_turned() ? kSkip : at(i, point);
    const std::vector<Rating> ratings = criterion.rate(lambdas);
    for (size_t i = 0; i < count; ++i) {
      if (!std::isnan(lambdas[i])) walks[i].add(ratings[i]);
    }
  }
  for (size_t i = 0; i < count; ++i) lambdas[i] = at(i, walks[i].interpolated_point());
  if (criterion.is_exact()) {
    const std::vector<Rating> ratings = criterion.rate(lambdas);
    for (size_t i = 0; i < count; ++i) {
      if (ratings[i].score > walks[i].best_score()) lambdas[i] = at(i, walks[i].best_point());
    }
  }
  return lambdas;
}

}  // namespace stela::lasso
