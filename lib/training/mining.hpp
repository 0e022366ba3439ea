#pragma once

#include "training/session.hpp"

namespace stela {

/// Batches that favour the hardest signals of a large pool, weighted so that their loss is still
/// that of the pool. A few stalled signals decide the NMSE, and a plain batch rarely holds one.
class HardExamples {
 public:
  /// The stage's pool number `round`. It is scored with the current parameters, unless the state
  /// already holds its priorities.
  HardExamples(Session& session, size_t pool_size, size_t round, size_t depth);

  Sample draw(size_t count, Random& random) const;

 private:
  Sample pool_;
  std::span<const double> cumulative_priority_;
};

}  // namespace stela
