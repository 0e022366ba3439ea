#include <cmath>
#include <format>
#include <set>

#include "base/error.hpp"
#include "networks/inference.hpp"
#include "networks/parameters.hpp"

namespace stela {
namespace {

const Array& present(const Model& model, const std::string& name) {
  const auto found = model.parameters.find(name);
  if (found == model.parameters.end()) {
    throw Error(std::format("the {} model has no parameter {}", model.method, name));
  }
  const Array& array = found->second;
  const bool finite = array.visit([](auto entries) {
    return std::all_of(entries.data, entries.data + entries.rows * entries.cols,
                       [](auto entry) { return std::isfinite(entry); });
  });
  if (!finite || array.complex())
    throw Error(std::format("the model's parameter {} must be real and finite", name));
  return array;
}

void check_numbers(const Model& model, const Parameter& parameter) {
  const Array array = present(model, std::string(parameter.name));
  const size_t count = list_length(parameter, model.layers, model.cols);
  if (array.layout() != Layout{count, 1}) {
    const char* each = parameter.extent == Extent::per_layer         ? ", one for each layer"
                       : parameter.extent == Extent::per_coefficient ? ", one for each column"
                                                                     : "";
    throw Error(std::format("the model's parameter {} has {} values but needs {}{}", parameter.name,
                            array.rows() * array.cols(), count, each));
  }
  if (!parameter.any_sign && std::ranges::min(numbers(array)) < 0)
    throw Error(std::format("the model's parameter {} must not be negative", parameter.name));
}

void check_matrix(const Model& model, const std::string& name, Extent extent) {
  const Array& array = present(model, name);
  if (!model.dictionary || model.dictionary.complex()) {
    throw Error(
        std::format("the {} model lacks the real dictionary that it was trained on", model.method));
  }
  const size_t n = model.dictionary.cols();
  const Layout wanted{n, extent == Extent::input_matrix ? model.dictionary.rows() : n};
  if (array.rows() != wanted.rows || array.cols() != wanted.cols) {
    throw Error(std::format("the model's parameter {} is {} but must be {}", name,
                            array.layout().shape(), wanted.shape()));
  }
}

}  // namespace

void check_model(const Model& model) {
  const Network& network = find_network(model.method);
  if (model.layers == 0 || model.layers > kMostLayers) {
    throw Error(
        std::format("the model has {} layers but must have 1 to {}", model.layers, kMostLayers));
  }
  std::set<std::string> expected;
  for (const Parameter* parameter : parameters_in(model.parameters, network)) {
    for (size_t layer = 0; layer < model.layers; ++layer) {
      const std::string name = array_name(model.parameters, *parameter, layer);
      if (!expected.insert(name).second) break;
      parameter->is_matrix() ? check_matrix(model, name, parameter->extent)
                             : check_numbers(model, *parameter);
    }
  }
  for (const auto& [name, array] : model.parameters) {
    if (!expected.contains(name))
      throw Error(
          std::format("the model has a parameter {} that {} does not use", name, model.method));
  }
}

std::vector<Record> describe_layers(const Model& model) {
  check_model(model);
  const Network& network = find_network(model.method);
  const Array a = network.describe ? Dictionary(model.dictionary).normalized().entries() : Array();
  std::vector<Record> rows;
  for (size_t layer = 0; layer < model.layers; ++layer) {
    Record& row = rows.emplace_back(Record{{"layer", integer(layer + 1)}});
    Arrays matrices;
    for (const Parameter* parameter : parameters_in(model.parameters, network)) {
      const std::string name(parameter->name);
      const Array& array = model.parameters.at(array_name(model.parameters, *parameter, layer));
      if (parameter->is_matrix()) {
        matrices[name] = array.as(Precision::f64, false);
        row.set(name + "_norm", largest_singular_value(matrices[name]));
      } else if (parameter->extent == Extent::per_layer || parameter->extent == Extent::single) {
        row.set(name, numbers(array)[parameter->extent == Extent::per_layer ? layer : 0]);
      }
    }
    if (network.describe) network.describe(matrices, a, row);
  }
  return rows;
}

}  // namespace stela
