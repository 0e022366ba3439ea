#include "api/blocks.hpp"

#include <doctest/doctest.h>

#include <array>
#include <vector>

#include "base/error.hpp"
#include "base/threads.hpp"

using namespace stela;

namespace {

using Step = std::function<void(Block&)>;

/// The sizes of the blocks, once each step has been seen to take every signal in order.
std::vector<size_t> block_sizes(size_t count, size_t signal_bytes) {
  std::array<std::vector<size_t>, 3> sizes;
  std::array<size_t, 3> next{};
  const auto step = [&](size_t which) -> Step {
    return [&, which](Block& block) {
      if (block.first != next[which]) throw Error("a block came out of order");
      next[which] += block.count;
      sizes[which].push_back(block.count);
    };
  };
  stream_blocks(count, signal_bytes, {step(0), step(1), step(2)});
  CHECK(next == std::array{count, count, count});
  CHECK(sizes[0] == sizes[2]);
  return sizes[0];
}

}  // namespace

TEST_CASE("blocks cover the signals in order, and are the same for any threads") {
  for (const size_t count : {0, 1, 384, 385, 20'000}) {
    for (const size_t signal_bytes : {8, 6000, 1 << 20}) {
      set_threads(1);
      const std::vector<size_t> serial = block_sizes(count, signal_bytes);
      set_threads(3);
      CHECK(block_sizes(count, signal_bytes) == serial);
    }
  }
  set_threads(0);
}

TEST_CASE("an error in any step of any block reaches the caller") {
  set_threads(2);
  for (Step BlockSteps::* failing : {&BlockSteps::read, &BlockSteps::compute, &BlockSteps::write}) {
    for (const size_t bad_signal : {0, 1000, 4999}) {
      BlockSteps steps;
      steps.*failing = [&](const Block& block) {
        if (block.first + block.count > bad_signal) throw Error("bad signal");
      };
      CHECK_THROWS_WITH_AS(stream_blocks(5000, 100, steps), "bad signal", Error);
    }
  }
  set_threads(0);
}
