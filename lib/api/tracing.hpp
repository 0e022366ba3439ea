#pragma once

#include "metrics/trace.hpp"
#include "model/operator.hpp"
#include "solvers/method.hpp"

namespace stela {

/// Wraps a method so that each batch that it solves is added to a trace. A signal's course ends
/// with its result, and its objective takes λ as 0 if the method has none. Unlike other methods,
/// it serves one caller at a time.
class TracedMethod : public Method {
 public:
  /// `weights` are those of the penalty, if any. `trace` must outlive this.
  TracedMethod(std::unique_ptr<Method> method, Operator dictionary, Array weights, Trace& trace)
      : method_(std::move(method)),
        dictionary_(std::move(dictionary)),
        weights_(std::move(weights)),
        trace_(trace) {}

  void solve(const Batch& batch, const Array& x_hat, std::span<Outcome> outcomes) const override;

 private:
  void solve_part(Batch batch, const Array& x_hat, std::span<Outcome> outcomes) const;

  std::unique_ptr<Method> method_;
  Operator dictionary_;
  Array weights_;
  Trace& trace_;
};

}  // namespace stela
