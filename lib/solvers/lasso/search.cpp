#include "solvers/lasso/search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace stela::lasso {
namespace {

constexpr double kGridRatio = 0.5;
constexpr double kRise = 0.5;
constexpr double kBlowUp = 2;
constexpr double kLeastGain = 0.01;
constexpr double kPatience = 1;
constexpr double kDepth = 1e-6;  // of the grid, where all columns count alike

/// One signal's scores at λmax, kGridRatio·λmax, ...
class Walk {
 public:
  /// A rise by the factor `clear_rise` is more than noise.
  explicit Walk(double clear_rise) : clear_rise_(clear_rise) {}

  /// The score may rest on a plateau, or rise for a while, before it falls further. That happens
  /// while the support is small, and steps are cheap then, so a miss counts by the crowding.
  void add(const Rating& rating) {
    scores_.push_back(rating.score);
    if (scores_.size() == 1 || rating.score < (1 - kLeastGain) * best_score()) {
      best_ = scores_.size() - 1;
      doubt_ = 0;
    } else if (rating.score > kBlowUp * best_score()) {
      doubt_ += std::max(0.5, 2 * rating.crowding);
    } else {
      doubt_ += rating.score > clear_rise_ * best_score() ? 2 * rating.crowding : rating.crowding;
    }
  }

  bool has_turned() const { return doubt_ >= kPatience; }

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
  double clear_rise_;
  std::vector<double> scores_;
  size_t best_ = 0;
  double doubt_ = 0;
};

/// A column enters at a λ in proportion to its norm over its weight, so the grid must reach further
/// where these differ.
double grid_points(const Problem& problem) {
  double least = std::numeric_limits<double>::infinity();
  double most = 0;
  for (size_t j = 0; j < problem.a.cols(); ++j) {
    const double reach = problem.a.norms()[j] * problem.inverse_weights[j];
    if (reach > 0) least = std::min(least, reach);
    most = std::max(most, reach);
  }
  const double spread = most > 0 ? std::max(least / most, kDepth) : 1;
  return 1 + std::log(kDepth * spread) / std::log(kGridRatio);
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
  std::vector<Walk> walks(
      count, Walk((criterion.is_exact() ? 0 : 1 + kRise / std::sqrt(problem.a.rows()))));
  Lambdas lambdas(count);
  const double points = grid_points(problem);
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
