#pragma once

#include <optional>
#include <span>

#include "model/dictionary.hpp"

namespace stela {

/// Checks whether what `estimate` leaves of b is really noise. If `witness` leaves far less, with
/// so few columns that no choice of that many would be likely to by chance, this returns the
/// deviation of one measurement's noise by its account. All are reals in the dictionary's
/// embedding.
std::optional<double> lower_noise(const Dictionary& dictionary, std::span<const double> b,
                                  std::span<const double> estimate,
                                  std::span<const double> witness);

}  // namespace stela
