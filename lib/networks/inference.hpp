#pragma once

#include <memory>
#include <vector>

#include "io/model.hpp"
#include "model/operator.hpp"
#include "solvers/method.hpp"

namespace stela {

inline constexpr size_t kMostLayers = 10000;

/// The names of the registered networks.
std::vector<std::string> network_names();

/// Throws an Error unless the model names a network and holds exactly its parameters, finite and
/// of the right sizes.
void check_model(const Model& model);

/// A row of parameters for each layer, with ‖W₂ − (I − W₁A)‖ for networks that have a W₂.
std::vector<Record> describe_layers(const Model& model);

/// Binds a model to an operator, to run in `precision` on groups of `joint` columns. Throws an
/// Error if they do not fit.
std::unique_ptr<Method> make_network_method(const Model& model, const Operator& a,
                                            Precision precision, size_t joint = 1);

}  // namespace stela
