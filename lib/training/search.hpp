#pragma once

#include "training/session.hpp"

namespace stela {

/// Searches without gradients, on `signals` examples, for the sizes of a network's constants and
/// for the first and last of its trusted fractions: once, or once for each ε when whitening. They
/// end on the best model validated. A network without constants has none.
std::vector<Stage> opening_searches(const TrainOptions& options, const Model& start,
                                    size_t signals);

}  // namespace stela
