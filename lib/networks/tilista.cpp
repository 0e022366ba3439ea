// TiLISTA (Liu, Chen, Wang and Yin, 2019): ALISTA with one learned W that all layers share,
// x ← S(x − γW(Ax − b)).

#include "networks/lista_family.hpp"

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
          .parameters = {{.name = "W",
                          .extent = Extent::input_matrix,
                          .start_matrix = stepless_weights,
                          .tied = true},
                         {.name = "gamma", .start = stable_step, .growth = 1},
                         threshold_parameter(),
                         support_parameter(false)},
          .run = run,
          .selects = true,
          .supports = true,
          .directions = [](const Start& start) { return weight_directions(start, "W"); }};
}

}  // namespace stela
