#pragma once

#include <memory>
#include <vector>

#include "solvers/lasso/driver.hpp"
#include "solvers/tile.hpp"

namespace stela::lasso {

struct Rating {
  double score = 0;  ///< lower is better
  double crowding =
      0;  ///< the share of the rows, or of the columns if fewer, that the support takes
  bool is_early = false;  ///< the score is known to be able to fall again at a smaller λ
};

double crowding(const Problem& problem, const Signal& signal);

/// Rates candidate λs for the signals of a tile.
class Criterion {
 public:
  virtual ~Criterion() = default;
  /// The tile must outlive the calls to rate().
  virtual void load(const Tile& tile) = 0;
  /// A rating for each signal whose λ is not kSkip.
  virtual std::vector<Rating> rate(const Lambdas& lambdas) = 0;
  /// True if the score is the very thing to minimise, rather than a noisy estimate of it.
  virtual bool is_exact() const { return false; }
};

/// Enough to compare one λ with the next.
inline const Stopping kSearchStopping{.tol = 1, .relative_tol = 0.02, .max_iterations = 2000};

/// Each signal's best λ: it walks down a geometric grid from `largest` until the score has clearly
/// turned upwards, and interpolates around the lowest.
Lambdas best_lambdas(const Problem& problem, Criterion& criterion, const Lambdas& largest);

/// The error against the truth of what `steps` reach, either in `iterations` or in the end.
std::unique_ptr<Criterion> true_error(const Problem& problem, std::unique_ptr<Steps> steps,
                                      std::optional<size_t> iterations);

/// Stein's unbiased estimate of the error in Ax, for noise of a known standard deviation.
std::unique_ptr<Criterion> stein_risk(const Problem& problem, double noise);

/// Generalised cross-validation, which holds no measurement out.
std::unique_ptr<Criterion> generalised_cv(const Problem& problem);
/// Its score, ‖r‖²/(1 − k/M)² for k nonzeros.
double gcv_score(const Problem& problem, const Signal& signal);

}  // namespace stela::lasso
