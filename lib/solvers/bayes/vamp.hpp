#pragma once

#include "solvers/solvers.hpp"

namespace stela {

/// EM-VAMP. A signal is `converged` once its estimate has stopped moving, `completed` if it only
/// trembles when the iterations run out, and `unconverged` if it is not to be trusted.
std::unique_ptr<Method> make_vamp(const Dictionary& dictionary, const SolverOptions& options);

/// The same with no second try at doubtful signals.
std::unique_ptr<Method> make_one_try_vamp(const Dictionary& dictionary,
                                          const SolverOptions& options);

}  // namespace stela
