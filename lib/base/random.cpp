#include "base/random.hpp"

#include <Random123/philox.h>

#include <cmath>
#include <numeric>
#include <random>
#include <utility>

namespace stela {
namespace {

double bell(double x) { return std::exp(-x * x / 2); }

/// Layers of equal area that cover the half bell (Marsaglia and Tsang, 2000).
struct Ziggurat {
  static constexpr std::size_t kLayers = 256;
  static constexpr double kTailStart = 3.6541528853610088;
  static constexpr double kLayerArea = 0.00492867323399;

  std::array<double, kLayers + 1> width{kLayerArea / bell(kTailStart), kTailStart};

  Ziggurat() noexcept {
    for (std::size_t i = 2; i < kLayers; ++i) {
      width[i] = std::sqrt(-2 * std::log(kLayerArea / width[i - 1] + bell(width[i - 1])));
    }
  }
};

double normal_tail(Random& random) {
  for (;;) {
    const double excess = -std::log(random.uniform()) / Ziggurat::kTailStart;
    if (-2 * std::log(random.uniform()) > excess * excess) return Ziggurat::kTailStart + excess;
  }
}

}  // namespace

void Random::refill() {
  // Philox is one long chain of multiplications, so two at once take little longer than one.
  const auto [step, index, stream, part] = counter_;
  const r123::Philox4x64 philox;
  const auto low = philox({{step, index, stream, part}}, {{seed_, 0}});
  const auto high = philox({{step + 1, index, stream, part}}, {{seed_, 0}});
  block_ = {low[0], low[1], low[2], low[3], high[0], high[1], high[2], high[3]};
  counter_[0] += 2;
  used_ = 0;
}

double Random::normal() {
  static const Ziggurat ziggurat;
  for (;;) {
    const std::uint64_t word = bits();
    const std::size_t layer = word % Ziggurat::kLayers;
    const double outer = ziggurat.width[layer];
    const double inner = ziggurat.width[layer + 1];
    const double x = static_cast<double>(static_cast<std::int64_t>(word) >> 11) * 0x1p-52 * outer;
    if (std::abs(x) < inner) return x;
    if (layer == 0) return std::copysign(normal_tail(*this), x);
    if (std::lerp(bell(outer), bell(inner), uniform()) < bell(x)) return x;
  }
}

std::size_t Random::below(std::size_t bound) { return bits() % bound; }

std::vector<std::size_t> Random::sample(std::size_t count, std::size_t bound) {
  std::vector<std::size_t> order(bound);
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t i = 0; i < count; ++i) std::swap(order[i], order[i + below(bound - i)]);
  order.resize(count);
  return order;
}

std::uint64_t fresh_seed() {
  std::random_device entropy;
  return std::uniform_int_distribution<std::uint64_t>(0, (1ULL << 53) - 1)(entropy);
}

}  // namespace stela
