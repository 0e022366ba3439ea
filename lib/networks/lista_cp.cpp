// LISTA-CP and LISTA-CPSS (Chen, Liu, Wang and Yin, 2018): LISTA with its weights coupled by
// W₂ = I − W₁A, so x ← S(x − W(Ax − b)).

#include "networks/lista_family.hpp"

namespace stela {
namespace {

template <bool Selects>
void run(Pass& pass) {
  Tensor x = pass.zero();
  for (size_t layer = 0; layer < pass.layers(); ++layer) {
    const Tensor z = apply(pass.matrix("W", layer), -pass.residual(x), x);
    const Scalars theta = pass.number("theta", layer);
    x = Selects ? select(z, theta, pass.number("p", layer)) : shrink(z, theta);
    pass.output(x);
  }
}

}  // namespace

Network lista_cp() {
  return {.name = "lista-cp",
          .parameters = {{.name = "W",
                          .extent = Extent::input_matrix,
                          .start_matrix = starting_weights,
                          .growth = 1},
                         threshold_parameter()},
          .run = run<false>,
          .directions = [](const Start& start) { return weight_directions(start, "W"); }};
}

Network lista_cpss() { return with_selection(lista_cp(), "lista-cpss", run<true>); }

}  // namespace stela
