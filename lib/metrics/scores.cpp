#include "metrics/scores.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/error.hpp"

namespace stela {
namespace {

double ratio(long double part, long double whole) {
  return whole > 0 ? static_cast<double>(part / whole) : Scores::kNone;
}

double fraction(size_t part, size_t whole) {
  return ratio(static_cast<double>(part), static_cast<double>(whole));
}

}  // namespace

Scores scores_of_total(const SignalScore& total, size_t count) {
  Scores scores;
  scores.count = count;
  scores.nmse_db = decibels(ratio(total.estimate.error, total.estimate.truth));
  scores.oracle_nmse_db = decibels(ratio(total.oracle.error, total.oracle.truth));
  scores.residual = std::sqrt(ratio(total.measurement.error, total.measurement.truth));
  scores.precision = fraction(total.hits, total.found);
  scores.recall = fraction(total.hits, total.present);
  return scores;
}

void Scorer::add(const Estimates& block) {
  if (options_.peak && !block.x) throw UsageError("--peak needs the truth");
  if (options_.oracle && !(block.x && block.b)) {
    throw UsageError("--oracle needs the truth, the dictionary and the measurements");
  }
  std::vector<double> levels;
  for (const SignalScore& signal : score_signals(block, options_)) {
    const auto [error, truth] = signal.estimate;
    total_ += signal;
    squares_ += {error * error, truth * truth};
    cross_ += error * truth;
    if (truth > 0) levels.push_back(signal.estimate.nmse_db());
  }
  for (const double level : levels) {
    level_sum_ += level;
    worst_ = std::fmax(worst_, level);
    successes_ += level < options_.success_db;
  }
  median_.add(levels);
  levels_ += levels.size();
  count_ += block.x_hat.cols();
  scored_ += block.x.cols();
  entries_ += block.x.rows() * block.x.cols();
}

/// By the delta method: each signal moves log(Σe/Σt) by e/Σe − t/Σt.
double Scorer::standard_error_db() const {
  const auto [error, truth] = total_.estimate;
  const double variance = ratio(squares_.error, error * error) - 2 * ratio(cross_, error * truth) +
                          ratio(squares_.truth, truth * truth);
  return 10 / std::numbers::ln10 * std::sqrt(std::abs(variance) * fraction(scored_, scored_ - 1));
}

Scores Scorer::scores() const {
  Scores scores = scores_of_total(total_, count_);
  if (options_.peak && entries_ > 0) {
    const long double peak = *options_.peak;
    scores.psnr_db = -decibels(ratio(total_.estimate.error, peak * peak * entries_));
  }
  scores.zero_signals = scored_ - levels_;
  if (levels_ == 0) return scores;
  scores.nmse_db_stderr = standard_error_db();
  scores.nmse_db_mean = level_sum_ / static_cast<double>(levels_);
  scores.nmse_db_median = median_.value();
  scores.nmse_db_worst = worst_;
  scores.success_rate = fraction(successes_, levels_);
  return scores;
}

}  // namespace stela
