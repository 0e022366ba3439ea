#pragma once

#include <vector>

#include "base/array.hpp"

namespace stela {

/// The patterns in which the sizes of coefficients rise and fall together: the leading principal
/// components of their logarithms, as kModes orthonormal lists of N. One that chance could explain
/// is zeros, and if all are, there are none. `scales` are the norms of the columns of A.
std::vector<double> modes_of_sizes(const Array& x, std::span<const double> scales);

}  // namespace stela
