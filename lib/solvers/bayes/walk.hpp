#pragma once

#include <array>
#include <optional>
#include <vector>

#include "base/random.hpp"
#include "solvers/bayes/flip_rates.hpp"

namespace stela::bayes {

/// Posterior means.
struct Averages {
  void reset(size_t rows, size_t cols);
  /// Adds `share` of each of the other's.
  void add(double share, const Averages& other);

  Matrix<double> x;
  Vector<> nonzero;   ///< P(xⱼ ≠ 0), at the first real of each coefficient
  double size = 0;    ///< of the support
  double noise = 0;   ///< its variance in one real
  double energy = 0;  ///< ‖x‖²
  double score = 0;   ///< log p(b, support | variances), without the terms in M alone
  double squared_score = 0;
  double evidence = 0;  ///< the same, summed over the supports that one walk moves among
};

/// A random walk over supports, with x and the noise integrated out. A nonzero coefficient is
/// Cauchy: Gaussian, with g times the variance of the noise, where g is scale/χ²₁. The scale and
/// the noise are uniform in their logarithms.
class Walk {
 public:
  explicit Walk(Regression& regression) : regression_(regression) {}

  struct Start {
    size_t size;      ///< of the support, which should be too large
    double variance;  ///< every g
    double haze = 0;  ///< the share of ‖b‖² that counts as noise at first
  };
  /// Walks from this start, and averages over `sweeps` visits to each nonzero. Returns false, with
  /// rougher averages, as soon as the support proves to outgrow a limit below `ample`.
  bool run(const Start& start, double sweeps, size_t ample, const Random& random, Averages& out);

 private:
  struct State {
    SupportFit fit;
    FlipRates rates;
  };
  SupportFit& fit() { return states_[now_].fit; }
  FlipRates& rates() { return states_[now_].rates; }
  size_t size() { return fit().support.size() / regression_.coefficient().group; }

  bool grow(const Start& start);
  bool loosen();
  void shrink();
  bool clear(double haze);
  bool advance(double sweeps, Averages* sums);
  void step(Averages* sums);
  void flip(size_t coefficient);
  bool drop_negatives(const SupportFit& before);
  void redraw_variances();
  void refit();
  void count(double time, Averages& sums);
  double chi_square(double degrees);

  Regression& regression_;
  Random random_{0, Stream::search};
  /// Most flips undo the one before, so that state is kept.
  std::array<State, 2> states_;
  size_t now_ = 0;
  std::optional<size_t> last_flip_;
  size_t least_ = 0;  // size of the support
  size_t limit_ = 0;  // a size that is too large
  double time_ = 0;
  double least_rest_ = 0;  // of the latest steps

  double scale_ = 0;
  double least_scale_ = 0;
  Vector<> ridges_;  // 1/g, for each real

  std::vector<size_t> coefficients_;
  std::vector<double> energies_;
  std::vector<double> draw_;
  std::vector<double> feasible_;
};

}  // namespace stela::bayes
