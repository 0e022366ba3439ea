#include "networks/parameters.hpp"

#include <format>

namespace stela {

std::string layer_name(std::string_view name, size_t layer) {
  return std::format("{}_{}", name, layer + 1);
}

std::string array_name(const Arrays& arrays, const Parameter& parameter, size_t layer) {
  const std::string name(parameter.name);
  const bool untied = parameter.is_matrix() && !parameter.tied && !arrays.contains(name);
  return untied ? layer_name(name, layer) : name;
}

std::vector<const Parameter*> parameters_in(const Arrays& arrays, const Network& network) {
  std::vector<const Parameter*> present;
  for (const Parameter& parameter : network.parameters) {
    if (!parameter.wanted || arrays.contains(std::string(parameter.name)))
      present.push_back(&parameter);
  }
  return present;
}

Array list_of(size_t count, double value) {
  Array list(Layout{count, 1});
  std::ranges::fill(numbers(list), value);
  return list;
}

std::span<double> numbers(const Array& list) {
  return {list.reals<double>().data, list.rows() * list.cols()};
}

std::span<double> numbers(const Arrays& arrays, const Parameter& parameter) {
  return numbers(arrays.at(std::string(parameter.name)));
}

size_t list_length(const Parameter& parameter, size_t layers, size_t coefficients) {
  if (parameter.extent == Extent::per_coefficient) return coefficients;
  if (parameter.extent == Extent::modes) return kModes * coefficients;
  return parameter.extent == Extent::per_layer ? layers : 1;
}

Arrays deep_copy(const Arrays& arrays) {
  Arrays result;
  for (const auto& [name, array] : arrays) result[name] = array.clone();
  return result;
}

Model starting_model(const Network& network, const Start& start, bool tied) {
  Model model;
  model.method = network.name;
  model.layers = start.layers;
  model.rows = start.a.rows();
  model.cols = start.a.cols();
  for (const Parameter& parameter : network.parameters) {
    if (parameter.wanted && !parameter.wanted(start)) continue;
    const std::string name(parameter.name);
    if (!parameter.is_matrix()) {
      model.parameters[name] = list_of(list_length(parameter, model.layers, model.cols), 0);
      const std::span<double> list = numbers(model.parameters, parameter);
      for (size_t i = 0; i < list.size(); ++i) list[i] = parameter.start(start, i);
      continue;
    }
    const bool shared = tied || parameter.tied;
    const size_t count = shared ? 1 : model.layers;
    const size_t cols = parameter.extent == Extent::input_matrix ? model.rows : model.cols;
    // With its gradient, Adam's moments, the best copies and the packed forms.
    require_memory(9.0 * sizeof(float) * count * model.cols * cols, "training these matrices");
    const Array matrix = parameter.start_matrix(start).as(Precision::f32, false);
    for (size_t layer = 0; layer < count; ++layer)
      model.parameters[shared ? name : layer_name(name, layer)] = matrix.clone();
  }
  return model;
}

}  // namespace stela
