// ALISTA (Liu, Chen, Wang and Yin, 2019): x ← S(x − γWᵀ(Ax − b)) with W in closed form. ALISTA-d
// (Hemsing, Schynol and Pesavento) also learns the trusted fractions p.

#include "networks/pass.hpp"

namespace stela {
namespace {

void run(Pass& pass) {
  const Backprojection weighted_residual = pass.backprojection(analytic_weights);
  Tensor x = pass.zero();
  for (size_t layer = 0; layer < pass.layers(); ++layer) {
    const Tensor z = x - pass.number("gamma", layer) * weighted_residual(x);
    x = select(z, pass.number("theta", layer), pass.number("p", layer));
    pass.output(x);
  }
}

Network define(std::string_view name, Role fractions) {
  return {.name = name,
          .parameters = {{"gamma", Role::step}, {"theta", Role::threshold}, {"p", fractions}},
          .run = run,
          .complex = true};
}

}  // namespace

Network alista() { return define("alista", Role::support); }
Network alista_d() { return define("alista-d", Role::trust); }

}  // namespace stela
