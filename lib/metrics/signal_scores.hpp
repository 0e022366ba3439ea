#pragma once

#include <optional>
#include <vector>

#include "metrics/nmse.hpp"
#include "model/operator.hpp"

namespace stela {

/// An entry is in a support if its modulus exceeds `value`, which if `relative` is a fraction of
/// the signal's largest true entry.
struct SupportThreshold {
  double value = 0.01;
  bool relative = true;
};

struct ScoreOptions {
  SupportThreshold support_threshold = {};
  double success_db = -20;                    ///< a signal succeeds if its NMSE is below this
  bool oracle = false;                        ///< also score least squares on the true support
  std::optional<double> peak = std::nullopt;  ///< the largest value of a sample, for the PSNR
};

/// What a penalty has beyond its λ.
struct PenaltyTerms {
  size_t joint = 1;
  Array weights = {};  ///< one per coefficient; absent for ones
  double ridge = 0;
  Array ridge_weights = {};                      ///< likewise
  std::optional<Operator> basis = std::nullopt;  ///< in which the penalty is taken
};

/// Estimates with what is known about them. The arrays fit each other, and are all real or all
/// complex; each may have either precision.
struct Estimates {
  Array x_hat;
  Array x;  ///< may be absent
  Array b;  ///< absent exactly when the dictionary is
  std::optional<Operator> dictionary;
  Array intercept = {};  ///< one row, added to each entry of Ax̂; may be absent
  PenaltyTerms penalty = {};
  /// The dictionary with all its rows centred, if the oracle is to fit an intercept too.
  std::optional<Operator> centred = std::nullopt;
};

/// Sums over one signal or several. What needs an absent array is zero.
struct SignalScore {
  WideError estimate;     ///< of x̂ against x
  WideError measurement;  ///< of Ax̂ against b
  WideError oracle;
  long double l1_norm = 0;  ///< under --joint Σⱼ‖row j‖, which the group's first signal carries
  long double ridge_term = 0;
  size_t found = 0;    ///< entries in the support of x̂
  size_t present = 0;  ///< entries in the support of x
  size_t hits = 0;     ///< entries in both

  SignalScore& operator+=(const SignalScore& other);
  /// ½‖Ax̂−b‖² + λ‖x̂‖₁ + ½·ridge·‖x̂‖²
  long double objective(double lambda) const {
    return measurement.error / 2 + lambda * l1_norm + ridge_term;
  }
};

/// Scores each column in float64, using the thread pool.
std::vector<SignalScore> score_signals(const Estimates& estimates, const ScoreOptions& options);

}  // namespace stela
