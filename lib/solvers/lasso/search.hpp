#pragma once

#include <memory>
#include <vector>

#include "solvers/lasso/driver.hpp"
#include "solvers/tile.hpp"

namespace stela::lasso {

struct Rating {
  double score = 0;  ///< lower is better
  double crowding = 0;
  bool is_early = false;  ///< the score is known to be able to fall again at a smaller λ
};

/// The share of the measurements, or of the unknowns if fewer, that the fit has used up.
double crowding(const Problem& problem, const Signal& signal);

/// Rates candidate λs for the signals of a tile.
class Criterion {
 public:
  virtual ~Criterion() = default;
  enum class Kind {
    exact,      ///< the score is the very thing to minimise
    estimated,  ///< it is a noisy estimate of that
    held_out,   ///< it is an estimate whose lowest point on the grid is wanted, as by the textbook
  };

  virtual Kind kind() const { return Kind::estimated; }
  /// The tile must outlive the calls to rate().
  virtual void load(const Tile& tile) = 0;
  /// A rating for each signal whose λ is not kSkip.
  virtual std::vector<Rating> rate(const Lambdas& lambdas, const Stopping& stopping) = 0;
};

/// Each signal's best λ: it walks down a geometric grid from `largest` until the score has clearly
/// turned upwards, and looks more closely around the lowest.
Lambdas best_lambdas(const Problem& problem, Criterion& criterion, const Lambdas& largest);

/// The error against the truth of what the steps reach, either in `iterations` or in the end.
std::unique_ptr<Criterion> true_error(const Problem& problem, MakeSteps make_steps,
                                      std::optional<size_t> iterations);

/// Stein's unbiased estimate of the error in Ax, for noise of a known standard deviation. Without
/// one it takes each signal's own, from the truth.
std::unique_ptr<Criterion> stein_risk(const Problem& problem, std::optional<double> noise);

/// Generalised cross-validation, ‖r‖²/(1 − k/M)² for k nonzeros, which holds no measurement out.
std::unique_ptr<Criterion> generalised_cv(const Problem& problem);

}  // namespace stela::lasso
