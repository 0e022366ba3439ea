// LISTA (Gregor and LeCun, 2010), and LISTA-SS, which adds support selection (Chen, Liu, Wang and
// Yin, 2018): x ← S(W₁b + W₂x).

#include "networks/pass.hpp"

namespace stela {
namespace {

template <bool Selects>
void run(Pass& pass) {
  Tensor x = pass.zero();
  for (size_t layer = 0; layer < pass.layers(); ++layer) {
    const Tensor z = apply(pass.matrix("W2", layer), x, pass.matrix("W1", layer) * pass.b());
    const Scalars theta = pass.number("theta", layer);
    x = Selects ? select(z, theta, pass.number("p", layer)) : shrink(z, theta);
    pass.output(x);
  }
}

}  // namespace

Network lista() {
  return {.name = "lista",
          .parameters = {{"W1", Role::input_matrix},
                         {"W2", Role::state_matrix},
                         {"theta", Role::threshold}},
          .run = run<false>};
}

Network lista_ss() {
  Network network = lista();
  network.name = "lista-ss";
  network.parameters.push_back({"p", Role::support});
  network.run = run<true>;
  return network;
}

}  // namespace stela
