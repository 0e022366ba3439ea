#pragma once

#include "io/model.hpp"
#include "networks/network.hpp"

// Where a network's parameters are kept in a Model. Numbers are float64 lists. Matrices are "W_1",
// "W_2" and so on, or a single "W" when tied.
namespace stela {

/// The parameter that holds the ε of a whitened model.
inline constexpr const char* kWhitening = "whiten";

/// The name of an untied matrix; `layer` counts from 0.
std::string layer_name(std::string_view name, size_t layer);
/// The name of the array in which `arrays` holds this parameter for this layer.
std::string array_name(const Arrays& arrays, const Parameter& parameter, size_t layer);

/// The network's parameters, without the optional ones that `arrays` lacks.
std::vector<const Parameter*> parameters_in(const Arrays& arrays, const Network& network);

Array list_of(size_t count, double value);
/// The entries of a float64 array.
std::span<double> numbers(const Array& list);
/// The list of a parameter that is not a matrix.
std::span<double> numbers(const Arrays& arrays, const Parameter& parameter);
/// How long that list must be.
size_t list_length(const Parameter& parameter, size_t layers, size_t coefficients);

Arrays deep_copy(const Arrays& arrays);

/// An untrained model. `tied` makes all layers share their matrices.
Model starting_model(const Network& network, const Start& start, bool tied);

}  // namespace stela
