#pragma once

#include "training/session.hpp"

namespace stela {

/// Searches without gradients, on `signals` examples, for the sizes of a network's numbers, and for
/// the first and last of each list: once for each of the choices_of() the start. They end on the
/// best model validated. Only Schedule::search has any.
std::vector<Stage> opening_searches(const Model& start, size_t signals);

}  // namespace stela
