// HyperLISTA (Chen, Liu, Wang and Yin, 2021): ALISTA with symmetric weights and momentum, its
// threshold, momentum and trusted fraction set for each signal from three constants.

#include "networks/pass.hpp"

namespace stela {
namespace {

void run(Pass& pass) {
  const Backprojection weighted_residual = pass.backprojection(symmetric_weights);
  const Backprojection pinv = pass.backprojection(pinv_weights);
  const Scalars c1_mu = pass.number("c1") * weighted_residual.coherence();
  const Scalars c2_mu = pass.number("c2") * weighted_residual.coherence();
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
          .parameters = {{"c1", Role::constant, Sharing::all_layers},
                         {"c2", Role::constant, Sharing::all_layers},
                         {"c3", Role::trust, Sharing::all_layers}},
          .run = run,
          .complex = true};
}

}  // namespace stela
