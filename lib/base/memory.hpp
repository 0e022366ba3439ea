#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

namespace stela {

/// Bytes in a cache line, and in the widest SIMD vector that the kernels use.
inline constexpr std::size_t kAlignment = 64;

/// What this process may still allocate: the least that RAM, its cgroup and its ulimit allow.
double available_memory();

/// Throws an Error naming `what` unless `bytes` more fit. A double, so that sizes cannot overflow.
void require_memory(double bytes, std::string_view what);

struct FreeMemory {
  void operator()(void* memory) const;
};

/// Aligned, uninitialised storage.
std::unique_ptr<std::byte, FreeMemory> allocate(std::size_t bytes);

}  // namespace stela
