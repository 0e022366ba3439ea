// TiLISTA (Liu, Chen, Wang and Yin, 2019): ALISTA with one learned W that all layers share,
// x ← S(x − γW(Ax − b)).

#include "networks/pass.hpp"

namespace stela {
namespace {

void run(Pass& pass) {
  Tensor x = pass.zero();
  for (size_t layer = 0; layer < pass.layers(); ++layer) {
    const Tensor correction = pass.matrix("W", layer) * pass.residual(x);
    const Tensor z = x - pass.number("gamma", layer) * correction;
    x = select(z, pass.number("theta", layer), pass.number("p", layer));
    pass.output(x);
  }
}

}  // namespace

Network tilista() {
  return {.name = "tilista",
          .parameters = {{"W", Role::input_matrix, Sharing::all_layers},
                         {"gamma", Role::step},
                         {"theta", Role::threshold},
                         {"p", Role::support}},
          .run = run};
}

}  // namespace stela
