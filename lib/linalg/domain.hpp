#pragma once

#include <cstddef>

namespace stela {

/// The values that a coefficient may take.
enum class Domain { real, nonnegative, complex };

constexpr std::size_t group_of(Domain domain) { return domain == Domain::complex ? 2 : 1; }

constexpr Domain domain_of(std::size_t group, bool nonneg) {
  if (group == 2) return Domain::complex;
  return nonneg ? Domain::nonnegative : Domain::real;
}

}  // namespace stela
