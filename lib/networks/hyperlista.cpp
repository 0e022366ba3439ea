// HyperLISTA (Chen, Liu, Wang and Yin, 2021): ALISTA with symmetric weights and momentum, its
// threshold, momentum and trusted fraction set for each signal from three constants.

#include "networks/adaptive.hpp"

namespace stela {
namespace {

const Weighting kSymmetric{
    [](const Problem& problem) { return symmetric_weights(problem.unit().dense()); }, true};

void run(Pass& pass) {
  const Backprojection weighted_residual = pass.backprojection(kSymmetric);
  const Backprojection pinv = pass.backprojection(kPseudoinverse);
  const Scalars c1_mu = pass.number("c1") * pass.problem().coherence(kSymmetric);
  const Scalars c2_mu = pass.number("c2") * pass.problem().coherence(kSymmetric);
  const Scalars c3 = pass.number("c3");

  Tensor x = pass.zero();
  Tensor before = x;
  const Scalars first_error = l1_norm(pinv(x));
  for (size_t layer = 0; layer < pass.layers(); ++layer) {
    const Scalars error = l1_norm(pinv(x));
    const Scalars momentum = c2_mu * l0_norm(x);
    const Scalars trusted = clip(c3 * log(first_error / error), 0, 1);
    const Tensor z = x - weighted_residual(x) + momentum * (x - before);
    before = std::exchange(x, select(z, c1_mu * error, trusted));
    pass.output(x);
  }
}

}  // namespace

Network hyperlista() {
  return {.name = "hyperlista",
          .parameters = {threshold_constant("c1"),
                         coherence_constant("c2"),
                         {.name = "c3",
                          .extent = Extent::single,
                          .start = [](const Start& start, size_t) { return start.density; }}},
          .run = run,
          .complex = true,
          .selects = true,
          .schedule = Schedule::search,
          .annealing = 5e-4};
}

}  // namespace stela
