// ALISTA (Liu, Chen, Wang and Yin, 2019): x ← S(x − γWᵀ(Ax − b)) with W in closed form. ALISTA-d
// (Hemsing, Schynol and Pesavento) also learns the trusted fractions p.

#include "networks/lista_family.hpp"

namespace stela {
namespace {

void run(Pass& pass) {
  const Backprojection weighted_residual = pass.backprojection(kAnalytic);
  Tensor x = pass.zero();
  for (size_t layer = 0; layer < pass.layers(); ++layer) {
    const Tensor z = x - pass.number("gamma", layer) * weighted_residual(x);
    x = select(z, pass.number("theta", layer), pass.number("p", layer));
    pass.output(x);
  }
}

/// Where A† drowns the signal in noise, only a step that keeps it below the threshold is safe.
double starting_step(const Start& start, size_t layer) {
  const double noise = amplified_noise(start);
  // Each layer adds the same noise again, and its largest entry is some four deviations.
  return stable_step(start, layer) /
         (noise > 1 ? 4 * noise * static_cast<double>(start.layers) : 1);
}

Network define(std::string_view name, bool learns_trust) {
  return {.name = name,
          .parameters = {{.name = "gamma", .start = starting_step, .growth = 1},
                         threshold_parameter(),
                         support_parameter(learns_trust)},
          .run = run,
          .complex = true,
          .selects = true,
          .supports = !learns_trust,
          .annealing = learns_trust ? std::optional(5e-4) : std::nullopt};
}

}  // namespace

Network alista() { return define("alista", false); }
Network alista_d() { return define("alista-d", true); }

}  // namespace stela
