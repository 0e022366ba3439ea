
#include <format>

#include "networks/inference.hpp"
#include "networks/parameters.hpp"

namespace stela {

std::vector<Record> describe_layers(const Model& model) {
  check_model(model);
  const Network& network = find_network(model.method);
  const auto matrix = [&](const Parameter& parameter, size_t layer) {
    return model.parameters.at(array_name(model.parameters, parameter, layer))
        .as(Precision::f64, false);
  };
  const Parameter* state = network.find(Role::state_matrix);
  const Array a = state ? Dictionary(model.dictionary).normalized().entries() : Array();

  std::vector<Record> rows;
  for (size_t layer = 0; layer < model.layers; ++layer) {
    Record row{{"layer", integer(layer + 1)}};
    for (const Parameter& parameter : network.parameters) {
      if (parameter.is_matrix()) {
        row.set(std::format("{}_norm", parameter.name),
                largest_singular_value(matrix(parameter, layer)));
      } else {
        row.set(parameter.name, number(model.parameters, parameter, layer));
      }
    }
    if (const auto epsilon = whitening_of(model.parameters)) row.set(kWhitening, *epsilon);
    if (state) {
      const Array learned = matrix(*state, layer);
      const Array gap = coupled_state_matrix(matrix(*network.find(Role::input_matrix), layer), a);
      const std::span<double> entries = numbers(gap);
      std::transform(entries.begin(), entries.end(), numbers(learned).begin(), entries.begin(),
                     std::minus());
      row.set("coupling", largest_singular_value(gap));
    }
    rows.push_back(row);
  }
  return rows;
}

}  // namespace stela
