#pragma once

#include "training/session.hpp"

namespace stela {

/// Estimates the gradient of the logarithm of the hard network's loss from pairs of opposite random
/// changes to its numbers (Salimans, Ho, Chen, Sidor and Sutskever, 2017), up to a factor for each
/// parameter. Unlike backpropagation it sees the jumps of the hard selection. Returns the loss.
double estimate_gradient(Session& session, const Sample& sample, Random& random, Arrays& gradient);

}  // namespace stela
