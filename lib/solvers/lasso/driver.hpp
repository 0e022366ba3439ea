#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <vector>

#include "solvers/lasso/steps.hpp"

namespace stela::lasso {

struct Stopping {
  std::optional<size_t> iterations = std::nullopt;  ///< exactly so many, in place of the rest
  double tol = 1e-6;                                ///< of the gap, over ½‖b‖²
  double relative_tol = 1e-3;  ///< of the gap, over the objective; `tol` alone is idle at tiny λ
  size_t max_iterations = 100'000;
};

/// One λ for each Signal of a tile.
using Lambdas = std::vector<double>;
/// In place of a λ, it leaves the signal as it is.
inline constexpr double kSkip = std::numeric_limits<double>::quiet_NaN();

/// Takes a tile of signals through the steps of any LASSO solver, until each is certified. They
/// advance together only to share the passes over A: none affects another's result.
class Driver {
 public:
  Driver(const Problem& problem, std::unique_ptr<Steps> steps)
      : problem_(problem), steps_(std::move(steps)) {}

  /// As lasso::load().
  void load(const Tile& tile, View<const double> b, View<const double> start = {});

  /// Continues from the present x, so that successive calls follow a warm-started path.
  void solve(const Lambdas& lambdas, const Stopping& stopping, const Observer& observer = {});

  /// Refits a signal by least squares on its support.
  void debias(size_t slot);

  const Problem& problem() const { return problem_; }
  std::span<const Signal> signals() const { return signals_; }

 private:
  /// The best figures so far, to notice when rounding has stopped the progress.
  struct Progress {
    double objective = 0;
    double gap = 0;
    size_t step = 0;
  };

  bool begin(Signal& signal, double lambda, const Stopping& stopping);
  void drop_if_worse_than_rest(Signal& signal);
  bool is_finished(Signal& signal, const Stopping& stopping);
  bool is_certified(Signal& signal, const Stopping& stopping, bool thorough) const;
  bool has_stalled(const Signal& signal);

  const Problem& problem_;
  std::unique_ptr<Steps> steps_;
  std::vector<Signal> signals_;
  std::vector<Progress> progress_;
};

}  // namespace stela::lasso
