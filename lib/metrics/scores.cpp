#include "metrics/scores.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/error.hpp"

namespace stela {
namespace {

double ratio(long double part, long double whole) {
  return whole > 0 ? static_cast<double>(part / whole) : Scores::kNone;
}

double fraction(size_t part, size_t whole) {
  return ratio(static_cast<double>(part), static_cast<double>(whole));
}

/// By the delta method: each signal moves log(Σe/Σt) by e/Σe − t/Σt.
double standard_error_db(const std::vector<WideError>& signals, const WideError& total) {
  double variance = 0;
  for (const WideError& signal : signals) {
    variance += std::pow(ratio(signal.error, total.error) - ratio(signal.truth, total.truth), 2);
  }
  return 10 / std::numbers::ln10 *
         std::sqrt(variance * fraction(signals.size(), signals.size() - 1));
}

double median(std::vector<double>& values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  if (values.size() % 2 == 1) return *middle;
  return (*std::max_element(values.begin(), middle) + *middle) / 2;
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
  if (options_.oracle && !(block.x && block.b)) {
    throw UsageError("--oracle needs the truth, the dictionary and the measurements");
  }
  for (const SignalScore& signal : score_signals(block, options_)) {
    ++count_;
    total_ += signal;
    if (block.x) errors_.push_back(signal.estimate);
  }
}

Scores Scorer::scores() const {
  Scores scores = scores_of_total(total_, count_);
  std::vector<double> levels;
  for (const WideError& signal : errors_) {
    if (signal.truth > 0) levels.push_back(signal.nmse_db());
  }
  scores.zero_signals = errors_.size() - levels.size();
  if (levels.empty()) return scores;
  const auto succeeds = [&](double level) { return level < options_.success_db; };
  scores.nmse_db_stderr = standard_error_db(errors_, total_.estimate);
  scores.nmse_db_mean =
      std::accumulate(levels.begin(), levels.end(), 0.0) / static_cast<double>(levels.size());
  scores.nmse_db_worst = *std::max_element(levels.begin(), levels.end());
  scores.success_rate =
      fraction(std::count_if(levels.begin(), levels.end(), succeeds), levels.size());
  scores.nmse_db_median = median(levels);
  return scores;
}

}  // namespace stela
