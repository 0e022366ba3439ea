#pragma once

#include <string>

#include "plot/chart.hpp"

namespace stela::plot {

/// One signal of a result against its truth: the array x of the file `truth`, or if that is empty
/// of the result itself, where it has one. Complex entries are shown by their modulus.
Chart stem_chart(const std::string& result, const std::string& truth, size_t signal);

}  // namespace stela::plot
