#include "api/blocks.hpp"

#include <algorithm>
#include <future>
#include <thread>
#include <utility>

#include "base/threads.hpp"

namespace stela {
namespace {

constexpr size_t kUnit = 384;  // a whole number of any method's tiles, for several threads
constexpr size_t kMostUnits = 32;
constexpr size_t kUsualBytes = 12 << 20;
constexpr size_t kMostBytes = 64 << 20;

size_t largest_block(size_t signal_bytes) {
  if (kUnit * signal_bytes > kMostBytes) return std::max<size_t>(kMostBytes / signal_bytes, 1);
  return kUnit * std::clamp<size_t>(kUsualBytes / (kUnit * signal_bytes), 1, kMostUnits);
}

}  // namespace

void stream_blocks(size_t count, size_t signal_bytes, const BlockSteps& steps, size_t joint) {
  // Blocks start small and double, so that the arithmetic and the progress line start early.
  const auto read_after = [&, largest = largest_block(signal_bytes)](size_t first, size_t size) {
    const size_t wanted = std::min(std::max(2 * size, kUnit), largest);
    Block block{first + size, std::min(divide_up(wanted, joint) * joint, count - first - size)};
    if (block.count > 0) steps.read(block);
    return block;
  };
  const auto write = [&](Block block) {
    if (block.count > 0) steps.write(block);
  };

  const std::thread::id caller = std::this_thread::get_id();
  Block done;
  for (Block current = read_after(0, 0); current.count > 0;) {
    const bool overlap = threads() > 1 && current.count < count;
    const auto policy =
        overlap ? std::launch::async | std::launch::deferred : std::launch::deferred;
    std::future<Block> next = std::async(policy, [&, first = current.first, size = current.count] {
      if (std::this_thread::get_id() != caller) stay_off_pool();
      write(std::exchange(done, {}));
      return read_after(first, size);
    });
    steps.compute(current);
    done = std::exchange(current, next.get());
  }
  write(done);
}

}  // namespace stela
