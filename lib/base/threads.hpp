#pragma once

#include <cstddef>
#include <functional>

namespace stela {

/// Sets how many threads the library uses. 0 restores the default: OMP_NUM_THREADS, else the CPUs
/// that the process may run on. No result depends on it.
void set_threads(std::size_t count);
std::size_t threads();

/// Runs task(0) to task(count - 1) on the shared pool, and rethrows the exception of the lowest
/// index. While the pool is busy (a nested call, or another caller) it runs on the calling thread.
/// A single task leaves the pool free for the loops inside it.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task);

/// Makes every loop of the calling thread run on that thread, so that background work never takes
/// the pool from the arithmetic.
void stay_off_pool();

/// parallel_for over [0, count) in blocks of `block`: task(first, size).
void parallel_blocks(std::size_t count, std::size_t block,
                     const std::function<void(std::size_t, std::size_t)>& task);

}  // namespace stela
