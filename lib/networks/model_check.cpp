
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

void check_numbers(const Model& model, const std::string& name, size_t count) {
  const Array& array = present(model, name);
  if (array.layout() != Layout{count, 1}) {
    throw Error(std::format("the model's parameter {} has {} values but needs {}{}", name,
                            array.rows() * array.cols(), count,
                            count > 1 ? ", one for each layer" : ""));
  }
  for (const double value : numbers(array)) {
    if (value < 0) throw Error(std::format("the model's parameter {} must not be negative", name));
  }
}

void check_matrix(const Model& model, const std::string& name, Role role) {
  const Array& array = present(model, name);
  if (!model.dictionary || model.dictionary.complex()) {
    throw Error(
        std::format("the {} model lacks the real dictionary that it was trained on", model.method));
  }
  const size_t n = model.dictionary.cols();
  const Layout wanted{n, role == Role::input_matrix ? model.dictionary.rows() : n};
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
  for (const Parameter& parameter : network.parameters) {
    for (size_t layer = 0; layer < model.layers; ++layer) {
      const std::string name = array_name(model.parameters, parameter, layer);
      if (!expected.insert(name).second) break;
      if (parameter.is_matrix()) {
        check_matrix(model, name, parameter.role);
      } else {
        check_numbers(model, name, parameter.sharing == Sharing::per_layer ? model.layers : 1);
      }
    }
  }
  for (const auto& entry : model.parameters) {
    if (entry.first == kWhitening && network.whitens) {
      check_numbers(model, kWhitening, 1);
    } else if (!expected.contains(entry.first)) {
      throw Error(std::format("the model has a parameter {} that {} does not use", entry.first,
                              model.method));
    }
  }
}

}  // namespace stela
