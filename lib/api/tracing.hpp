#pragma once

#include "api/posed_problem.hpp"
#include "metrics/trace.hpp"

namespace stela {

/// Wraps a method so that each batch that it solves is added to a trace. A signal's course ends
/// with its result, and its objective takes λ as 0 if the method has none. Unlike other methods,
/// it serves one caller at a time. `problem` and `trace` must outlive it.
std::unique_ptr<Method> traced(std::unique_ptr<Method> method, const PosedProblem& problem,
                               bool intercept, Trace& trace);

}  // namespace stela
