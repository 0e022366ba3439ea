// LISTA-CP and LISTA-CPSS (Chen, Liu, Wang and Yin, 2018): LISTA with its weights coupled by
// W₂ = I − W₁A, so x ← S(x − W(Ax − b)).

#include "networks/pass.hpp"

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
          .parameters = {{"W", Role::input_matrix}, {"theta", Role::threshold}},
          .run = run<false>};
}

Network lista_cpss() {
  return {
      .name = "lista-cpss",
      .parameters = {{"W", Role::input_matrix}, {"theta", Role::threshold}, {"p", Role::support}},
      .run = run<true>};
}

}  // namespace stela
