#pragma once

#include <map>
#include <optional>
#include <string>

#include "io/model.hpp"
#include "networks/network.hpp"

// Where a network's parameters are kept in a Model. Numbers are float64 lists with an entry for
// each layer, or one in all. Matrices are "W_1", "W_2" and so on, or a single "W" when tied.
namespace stela {

using Arrays = std::map<std::string, Array>;

/// The parameter that holds the ε of a whitened model.
inline const std::string kWhitening = "whiten";

std::optional<double> whitening_of(const Arrays& parameters);

/// The name of an untied matrix; `layer` counts from 0.
std::string layer_name(std::string_view name, size_t layer);
/// The name of the array in which `arrays` holds this parameter for this layer.
std::string array_name(const Arrays& arrays, const Parameter& parameter, size_t layer);

Array list_of(size_t count, double value);
/// The entries of a float64 array.
std::span<double> numbers(const Array& list);
/// The entry of a parameter that is not a matrix.
double& number(const Arrays& arrays, const Parameter& parameter, size_t layer);

Arrays deep_copy(const Arrays& arrays);

/// I − input·A for a dictionary of unit columns: the state matrix that LISTA-CP implies.
Array coupled_state_matrix(const Array& input, const Array& a);

}  // namespace stela
