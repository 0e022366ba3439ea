#include "solvers/registry.hpp"

// Each solver's own file defines the function that its line names.
#define STELA_SOLVERS(ENTRY) \
  ENTRY(auto_solver)         \
  ENTRY(lasso_solver)        \
  ENTRY(vamp_solver)         \
  ENTRY(mcmc_solver)         \
  ENTRY(omp_solver)          \
  ENTRY(ista_solver)         \
  ENTRY(fista_solver)        \
  ENTRY(stela_solver)        \
  ENTRY(n_stela_solver)

namespace stela {

#define STELA_DECLARE(entry) SolverEntry entry();
STELA_SOLVERS(STELA_DECLARE)

const std::vector<SolverEntry>& solvers() {
#define STELA_CALL(entry) entry(),
  static const std::vector<SolverEntry> all{STELA_SOLVERS(STELA_CALL)};
  return all;
}

}  // namespace stela
