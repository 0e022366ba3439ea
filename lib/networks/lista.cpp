// LISTA (Gregor and LeCun, 2010), and LISTA-SS, which adds support selection (Chen, Liu, Wang and
// Yin, 2018): x ← S(W₁b + W₂x).

#include "networks/lista_family.hpp"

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

/// identity·I − input·A. With identity 1 it is the W₂ that makes x a fixed point.
Array coupled(const Array& input, const Array& a, double identity = 1) {
  Array state = scaled(product(input, a), -1);
  for (size_t i = 0; i < state.rows(); ++i) state.reals<double>()(i, i) += identity;
  return state;
}

Array starting_state(const Start& start) {
  return coupled(starting_weights(start), start.a.dense().entries());
}

/// Moving both matrices keeps them coupled. Moving W₂ alone adds an error in proportion to x.
std::vector<Direction> directions(const Start& start) {
  const Array& a = start.a.dense().entries();
  std::vector<Direction> all;
  for (const Direction& direction : weight_directions(start, "W1")) {
    const Array& input = direction.along.at("W1");
    const Array state = coupled(input, a, 0);
    all.push_back({{{"W1", input}, {"W2", state}}});
    all.push_back({{{"W2", state}}, true});
  }
  all.push_back({{{"W2", coupled(Array::zeros({a.cols(), a.rows()}), a)}}, true});
  return all;
}

/// ‖W₂ − (I − W₁A)‖₂.
void describe_coupling(const Arrays& matrices, const Array& a, Record& layer) {
  const Array gap = coupled(matrices.at("W1"), a);
  std::ranges::transform(numbers(gap), numbers(matrices.at("W2")), numbers(gap).begin(),
                         std::minus());
  layer.set("coupling", largest_singular_value(gap));
}

}  // namespace

Network lista() {
  const auto matrix = [](std::string_view name, Extent extent, Array (*start)(const Start&)) {
    return Parameter{
        .name = name, .extent = extent, .start_matrix = start, .cautious = true, .growth = 1};
  };
  return {.name = "lista",
          .parameters = {matrix("W1", Extent::input_matrix, starting_weights),
                         matrix("W2", Extent::state_matrix, starting_state), threshold_parameter()},
          .run = run<false>,
          .directions = directions,
          .describe = describe_coupling};
}

Network lista_ss() { return with_selection(lista(), "lista-ss", run<true>); }

}  // namespace stela
