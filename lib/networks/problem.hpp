#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "engine/linear_map.hpp"
#include "networks/network.hpp"

namespace stela {

class Problem;

/// How to make an N×M matrix B that carries residuals back to the coefficients.
struct Weighting {
  Array (*matrix)(const Problem&);
  bool hermitian = false;  ///< whether B·A is
  /// Without a matrix B is Aᴴ, and with this Aᴴ/‖A‖², which is A† if the rows are orthogonal.
  bool inverts = false;
};

/// An operator as the networks see it: whitened if asked, with unit columns, and packed.
class Problem {
 public:
  struct Projection {
    LinearMap map;
    /// B·A. As x is sparse, B·A·x costs a fraction of B·r. Absent where N² is too large.
    std::optional<LinearMap> composed;
    Array matrix;
    Array composed_matrix;
    Lazy<double> coherence;
  };

  /// `settings` are the model's parameters that are not learned.
  Problem(const Operator& a, const Network& network, const Arrays& settings, Precision precision);

  const Operator& unit() const { return unit_; }
  const Arrays& settings() const { return settings_; }
  Precision precision() const { return precision_; }
  bool matrix_free() const { return !entries_; }
  /// Those of unit(), in float32 for a real problem that runs in it.
  const Array& entries() const { return entries_; }

  const LinearMap& forward() const { return forward_; }
  /// What b is multiplied by first, or null.
  const LinearMap* whitener() const { return whitener_ ? &*whitener_ : nullptr; }
  /// For each real of x, the factor from the networks' units to the user's.
  std::span<const double> to_user() const { return to_user_; }

  /// For a setting of Extent::modes, the maps to their amounts and back; else null.
  const std::pair<LinearMap, LinearMap>* modes() const { return modes_ ? &*modes_ : nullptr; }

  /// These two are computed on first use, from any thread.
  const Projection& projection(const Weighting& weighting) const;
  /// The largest modulus off the diagonal of a Hermitian B·A.
  double coherence(const Weighting& weighting) const;

 private:
  Operator unit_;
  Arrays settings_;
  Precision precision_;
  Array entries_;
  std::optional<LinearMap> whitener_;
  std::optional<std::pair<LinearMap, LinearMap>> modes_;
  std::vector<double> to_user_;
  LinearMap forward_;
  mutable std::mutex mutex_;
  mutable std::map<const Weighting*, Projection> projections_;
};

}  // namespace stela
