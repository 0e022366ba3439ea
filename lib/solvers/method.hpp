#pragma once

#include <functional>
#include <limits>
#include <span>
#include <string_view>

#include "base/array.hpp"

namespace stela {

enum class Status {
  unconverged,  ///< it missed the tolerance
  converged,    ///< it met the method's stopping rule
  completed,    ///< it ran the fixed number of layers or iterations
  unfamiliar,   ///< a network left a residual far above those seen in training
  diverged,     ///< its estimate fits b worse than x = 0 does, or is not finite
};

/// What happened to one signal. Figures that the method does not have are NaN.
struct Outcome {
  std::string_view method;  ///< the method that produced the estimate; static storage
  double lambda = std::numeric_limits<double>::quiet_NaN();  ///< in the user's units
  size_t iterations = 0;
  double gap = std::numeric_limits<double>::quiet_NaN();    ///< the duality gap over ½‖b‖²
  double noise = std::numeric_limits<double>::quiet_NaN();  ///< one measurement's, as estimated
  Status status = Status::unconverged;
  /// Why it did not converge, and the way out, where more iterations are not that; static storage.
  std::string_view cause = {};
};

/// Sees one signal of the batch after layer or iteration `step` (from 1), as reals in the user's
/// units. Calls for different signals may come from different threads.
using Observer = std::function<void(size_t signal, size_t step, std::span<const double> x)>;

/// Signals to solve, as columns. The arrays are finite, fit the dictionary, and are all complex
/// if the dictionary's group is 2; each may have either precision.
struct Batch {
  Array b;
  Array truth;  ///< may be absent
  Array start;  ///< may be absent
  Observer observer;
  /// If present, an output: P(xⱼ ≠ 0), real, with a row for each coefficient.
  Array probability = {};
};

/// A solver or a trained network, bound to one dictionary.
class Method {
 public:
  virtual ~Method() = default;

  /// Fills `x_hat` and one outcome per column of it, using the thread pool. Several threads may
  /// call this at once.
  virtual void solve(const Batch& batch, const Array& x_hat, std::span<Outcome> outcomes) const = 0;
};

}  // namespace stela
