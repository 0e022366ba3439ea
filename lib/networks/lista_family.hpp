#pragma once

#include "networks/pass.hpp"

// The parameters that LISTA and its descendants share.
namespace stela {

/// ALISTA's weights: A†, scaled so that W·A has a unit diagonal.
extern const Weighting kAnalytic;

/// θ.
Parameter threshold_parameter();
/// p, the trusted fraction, which --support sets unless it is learned.
Parameter support_parameter(bool learned);

/// The variant of a network that has fixed support fractions.
Network with_selection(Network network, std::string_view name, void (*run)(Pass&));

/// The noise that ALISTA's weights leave in a coefficient, over a typical nonzero.
double amplified_noise(const Start& start);
/// A step along ALISTA's weights that does not diverge.
double stable_step(const Start& start, size_t layer = 0);

/// Where a learned N×M matrix starts if a step multiplies it, and if none does.
Array stepless_weights(const Start& start);
Array starting_weights(const Start& start);

/// Two ways to move such a matrix, called `name`: one sets the step size, and the other trades
/// speed of convergence for less noise.
std::vector<Direction> weight_directions(const Start& start, const std::string& name);

/// a·factor.
Array scaled(const Array& a, double factor);

}  // namespace stela
