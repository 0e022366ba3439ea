#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace stela {

/// What random numbers are drawn for. Streams are independent even under one seed. Their order is
/// part of what a seed means, so new ones go at the end.
enum class Stream { dictionary, data, batches, validation, probes, folds, search };

/// Philox random numbers (Salmon, Moraes, Dror and Shaw, 2011). The sequence is a function of the
/// constructor's arguments alone, so giving each signal its own `index` makes a result independent
/// of threads and of the order of work. `part` separates sequences that share an index.
class Random {
 public:
  Random(std::uint64_t seed, Stream stream, std::uint64_t index = 0, std::uint64_t part = 0)
      : seed_(seed), counter_{0, index, static_cast<std::uint64_t>(stream), part} {}

  std::uint64_t bits() {
    if (used_ == block_.size()) refill();
    return block_[used_++];
  }
  /// Uniform on the open interval (0, 1).
  double uniform() { return (static_cast<double>(bits() >> 12) + 0.5) * 0x1p-52; }
  /// −1 or +1.
  double sign() { return (bits() & 1) != 0 ? 1 : -1; }
  /// Standard normal.
  double normal();
  /// Uniform on 0 to bound − 1.
  std::size_t below(std::size_t bound);
  /// `count` distinct numbers below `bound` in random order: a permutation if the two are equal.
  std::vector<std::size_t> sample(std::size_t count, std::size_t bound);

 private:
  void refill();

  std::uint64_t seed_;
  std::array<std::uint64_t, 4> counter_;
  std::array<std::uint64_t, 8> block_{};
  std::size_t used_ = block_.size();
};

/// A seed from the system's entropy, below 2⁵³ so that any JSON or CSV reader keeps it exactly.
std::uint64_t fresh_seed();

}  // namespace stela
