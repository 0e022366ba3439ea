#pragma once

#include <limits>

#include "metrics/median.hpp"
#include "metrics/signal_scores.hpp"

namespace stela {

/// How good a set of estimates is. A figure that the data does not give is NaN.
struct Scores {
  static constexpr double kNone = std::numeric_limits<double>::quiet_NaN();

  size_t count = 0;
  double nmse_db = kNone;         ///< 10·log10(Σ‖x̂−x‖² / Σ‖x‖²)
  double nmse_db_stderr = kNone;  ///< its standard error, over the draw of the signals
  double oracle_nmse_db = kNone;  ///< the same for least squares on the true support

  /// Over the signals' own NMSE, which those with a zero truth do not have.
  size_t zero_signals = 0;
  double nmse_db_mean = kNone;
  double nmse_db_median = kNone;
  double nmse_db_worst = kNone;
  double success_rate = kNone;

  double residual = kNone;   ///< √(Σ‖Ax̂−b‖² / Σ‖b‖²)
  double precision = kNone;  ///< the fraction of the estimated support that is true
  double recall = kNone;     ///< the fraction of the true support that was found
  double psnr_db = kNone;    ///< 10·log10(peak² / the mean of |x̂−x|²)
};

/// The figures that need only the sums over the signals.
Scores scores_of_total(const SignalScore& total, size_t count);

/// Scores a set that arrives in blocks, in bounded memory.
class Scorer {
 public:
  explicit Scorer(ScoreOptions options) : options_(options) {}

  void add(const Estimates& block);
  const SignalScore& total() const { return total_; }
  Scores scores() const;

 private:
  double standard_error_db() const;

  ScoreOptions options_;
  size_t count_ = 0;
  SignalScore total_;

  // Over the signals that have a truth.
  size_t scored_ = 0;
  size_t entries_ = 0;
  WideError squares_;      ///< Σe² and Σt² of their errors e and energies t
  long double cross_ = 0;  ///< Σe·t

  // Over those whose truth is not zero, in dB.
  size_t levels_ = 0;
  size_t successes_ = 0;
  double level_sum_ = 0;
  double worst_ = Scores::kNone;
  Median median_;
};

}  // namespace stela
