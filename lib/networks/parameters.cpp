#include "networks/parameters.hpp"

#include <format>

#include "linalg/factor.hpp"

namespace stela {

std::optional<double> whitening_of(const Arrays& parameters) {
  const auto found = parameters.find(kWhitening);
  if (found == parameters.end()) return std::nullopt;
  return numbers(found->second).front();
}

std::string layer_name(std::string_view name, size_t layer) {
  return std::format("{}_{}", name, layer + 1);
}

std::string array_name(const Arrays& arrays, const Parameter& parameter, size_t layer) {
  const std::string name(parameter.name);
  const bool untied =
      parameter.is_matrix() && parameter.sharing == Sharing::per_layer && !arrays.contains(name);
  return untied ? layer_name(name, layer) : name;
}

Array list_of(size_t count, double value) {
  Array list(Layout{count, 1});
  std::fill_n(numbers(list).begin(), count, value);
  return list;
}

std::span<double> numbers(const Array& list) {
  return {list.reals<double>().data, list.rows() * list.cols()};
}

double& number(const Arrays& arrays, const Parameter& parameter, size_t layer) {
  return numbers(
      arrays.at(std::string(parameter.name)))[parameter.sharing == Sharing::per_layer ? layer : 0];
}

Arrays deep_copy(const Arrays& arrays) {
  Arrays result;
  for (const auto& [name, array] : arrays) result[name] = array.clone();
  return result;
}

Array coupled_state_matrix(const Array& input, const Array& a) {
  Array result = product(input.as(Precision::f64, false), a);
  for (double& entry : numbers(result)) entry = -entry;
  for (size_t i = 0; i < result.rows(); ++i) result.reals<double>()(i, i) += 1;
  return result;
}

}  // namespace stela
