#pragma once

#include <memory>
#include <span>

#include "model/dictionary.hpp"
#include "solvers/lasso/problem.hpp"

namespace stela::lasso {

/// All that sets one LASSO solver apart from another. An object serves one tile at a time.
class Steps {
 public:
  virtual ~Steps() = default;

  /// Starts a tile of `count` signals.
  virtual void reset(size_t count) = 0;
  /// One iteration for each signal. It updates x and the residual; the driver does the rest.
  virtual void advance(std::span<Signal* const> signals) = 0;
  /// False asks for another iteration, even though the gap is small enough.
  virtual bool may_stop(const Signal& /*signal*/) const { return true; }
  /// A last word on a signal that seems to have converged, before it is checked again.
  virtual void settle(Signal& /*signal*/) {}
};

/// In each of these, `dictionary` holds the problem's matrix.
std::unique_ptr<Steps> ista_steps(const Problem& problem, const Dictionary& dictionary);
std::unique_ptr<Steps> fista_steps(const Problem& problem, const Dictionary& dictionary);
std::unique_ptr<Steps> stela_steps(const Problem& problem, const Dictionary& dictionary);
std::unique_ptr<Steps> n_stela_steps(const Problem& problem, const Dictionary& dictionary);
std::unique_ptr<Steps> working_set_steps(const Problem& problem);

/// The step x ← S(x + D·Aᵀ(b − Ax); λ·D·w) with D = size/‖aⱼ‖², which ISTA and STELA share.
class ProximalStep {
 public:
  ProximalStep(const Problem& problem, double size);

  /// `out` may be `correlation`, but not x.
  void operator()(std::span<const double> x, std::span<const double> correlation, double lambda,
                  std::span<double> out) const;

 private:
  Domain domain_;
  Vector<> sizes_;
  Vector<> thresholds_;
};

}  // namespace stela::lasso
