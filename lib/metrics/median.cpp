#include "metrics/median.hpp"

#include <array>
#include <bit>
#include <cstdint>

namespace stela {
namespace {

constexpr std::uint64_t kSign = 1ULL << 63;

/// Bits that are ordered as the values are, and back.
std::uint64_t key_of(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  return (bits & kSign) != 0 ? ~bits : bits | kSign;
}
double value_of(std::uint64_t key) {
  return std::bit_cast<double>((key & kSign) != 0 ? key ^ kSign : ~key);
}

/// The value with `rank` others before it. Each pass over the values settles a byte of its key.
double select(const Reader& values, size_t rank) {
  const size_t step = block_columns(values.layout());
  std::uint64_t key = 0;
  for (int shift = 56; shift >= 0; shift -= 8) {
    std::array<size_t, 256> counts{};
    for (size_t first = 0; first < values.cols(); first += step) {
      const Array block = values.read(first, std::min(step, values.cols() - first));
      for (const double value : std::span(block.reals<double>().data, block.cols())) {
        const std::uint64_t byte = (key_of(value) ^ key) >> shift;
        if (byte < counts.size()) ++counts[byte];
      }
    }
    std::uint64_t byte = 0;
    while (rank >= counts[byte]) rank -= counts[byte++];
    key |= byte << shift;
  }
  return value_of(key);
}

}  // namespace

void Median::add(std::span<const double> values) {
  if (!values.empty()) values_.append(Array::borrow({1, values.size()}, values.data()));
}

double Median::value() const {
  const Reader values = values_.reader();
  const double upper = select(values, values.cols() / 2);
  return values.cols() % 2 == 1 ? upper : (select(values, values.cols() / 2 - 1) + upper) / 2;
}

}  // namespace stela
