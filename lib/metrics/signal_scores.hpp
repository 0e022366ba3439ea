#pragma once

#include <optional>
#include <vector>

#include "metrics/nmse.hpp"
#include "model/dictionary.hpp"

namespace stela {

/// An entry is in a support if its modulus exceeds `value`, which if `relative` is a fraction of
/// the signal's largest true entry.
struct SupportThreshold {
  double value = 0.01;
  bool relative = true;
};

struct ScoreOptions {
  SupportThreshold support_threshold;
  double success_db = -20;  ///< a signal succeeds if its NMSE is below this
  bool oracle = false;      ///< also score least squares on the true support
  Array weights;            ///< of the ℓ₁ norm, one per coefficient; absent for ones
};

/// Estimates with what is known about them. The arrays fit each other, and are all real or all
/// complex; each may have either precision.
struct Estimates {
  Array x_hat;
  Array x;  ///< may be absent
  Array b;  ///< absent exactly when the dictionary is
  std::optional<Dictionary> dictionary;
};

/// Sums over one signal or several. What needs an absent array is zero.
struct SignalScore {
  SquaredError estimate;     ///< of x̂ against x
  SquaredError measurement;  ///< of Ax̂ against b
  SquaredError oracle;
  double l1_norm = 0;
  size_t found = 0;    ///< entries in the support of x̂
  size_t present = 0;  ///< entries in the support of x
  size_t hits = 0;     ///< entries in both

  SignalScore& operator+=(const SignalScore& other);
  /// ½‖Ax̂−b‖² + λ‖x̂‖₁
  double objective(double lambda) const { return measurement.error / 2 + lambda * l1_norm; }
};

/// Scores each column in float64, using the thread pool.
std::vector<SignalScore> score_signals(const Estimates& estimates, const ScoreOptions& options);

}  // namespace stela
