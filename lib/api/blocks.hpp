#pragma once

#include <functional>

#include "base/array.hpp"

namespace stela {

/// Consecutive signals, with whichever of their arrays a job uses.
struct Block {
  size_t first = 0;
  size_t count = 0;
  Array b = {};
  Array x = {};
  Array x_hat = {};
  Array probability = {};
  Array intercept = {};
};

/// What a job does with each block, in this order.
struct BlockSteps {
  std::function<void(Block&)> read = [](Block&) {};
  std::function<void(Block&)> compute = [](Block&) {};
  std::function<void(Block&)> write = [](Block&) {};
};

/// Takes `count` signals of `signal_bytes` each through the steps in bounded memory. While the
/// caller computes a block, one more thread writes the one before and reads the one after, unless
/// the library is set to one thread. Block sizes never depend on the threads, and are multiples of
/// `joint`.
void stream_blocks(size_t count, size_t signal_bytes, const BlockSteps& steps, size_t joint = 1);

}  // namespace stela
