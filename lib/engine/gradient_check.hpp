#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace stela {

/// Numbers that a function depends on, and its claimed gradient with respect to them.
struct CheckedVariable {
  std::string name;
  std::span<double> values;
  std::vector<double> gradient;
};

/// The comparison that agreed least.
struct GradientCheck {
  static constexpr double kTolerance = 1e-4;

  size_t comparisons = 0;
  std::string worst;  ///< "c2[3]", or the name of a large variable
  double analytic = 0;
  double numeric = 0;
  double error = 0;  ///< relative

  bool passed() const { return comparisons > 0 && error <= kTolerance; }
  std::string describe() const;
};

/// Compares gradients with central differences of `function`, which reads the variables in place:
/// entry by entry for a small variable, along random directions for a large one.
GradientCheck check_gradient(const std::function<double()>& function,
                             const std::vector<CheckedVariable>& variables);

}  // namespace stela
