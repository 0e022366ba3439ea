#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "engine/linear_map.hpp"
#include "model/dictionary.hpp"

namespace stela {

/// One of the functions of linalg/weights.hpp.
using WeightsOf = Array (*)(const Dictionary& a);

/// A dictionary as the networks see it: whitened if asked, with unit columns, and packed.
class Problem {
 public:
  /// A matrix B that carries residuals back to the coefficients.
  struct Projection {
    Array matrix;
    LinearMap map;
    /// B·A. As x is sparse, B·A·x costs a fraction of B·r. Absent where N² is too large.
    std::optional<LinearMap> composed;
    Lazy<double> coherence;
  };

  /// `whitening` is the ε of whitening_matrix().
  Problem(const Dictionary& dictionary, Precision precision, std::optional<double> whitening);

  const Dictionary& dictionary() const { return unit_; }
  Precision precision() const { return precision_; }
  const LinearMap& forward() const { return forward_; }
  /// What b is multiplied by first, or null.
  const LinearMap* whitener() const { return whitener_ ? &*whitener_ : nullptr; }
  /// For each real of x, the factor from the networks' units to the user's.
  std::span<const double> to_user() const { return to_user_; }

  /// Computed on first use, from any thread.
  const Projection& projection(WeightsOf weights) const;

 private:
  Dictionary unit_;
  Precision precision_;
  std::optional<LinearMap> whitener_;
  std::vector<double> to_user_;
  LinearMap forward_;
  mutable std::mutex mutex_;
  mutable std::map<WeightsOf, Projection> projections_;
};

}  // namespace stela
