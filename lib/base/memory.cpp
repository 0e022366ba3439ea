#include "base/memory.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <format>
#include <new>

#include "base/error.hpp"
#include "base/limits.hpp"

namespace stela {
namespace {

constexpr double kWorthChecking = 8 << 20;  // reading /proc costs more than a small allocation
constexpr std::size_t kHugePage = 2 << 20;

}  // namespace

double available_memory() { return memory_allowed("/"); }

void require_memory(double bytes, std::string_view what) {
  if (bytes < kWorthChecking) return;
  if (const double room = available_memory(); bytes > room) {
    throw Error(std::format("{} needs {:.3g} GB of memory but {:.3g} GB is available", what,
                            bytes / 1e9, room / 1e9));
  }
}

void FreeMemory::operator()(void* memory) const { std::free(memory); }

std::unique_ptr<std::byte, FreeMemory> allocate(std::size_t bytes) {
  // Huge pages save most of the page faults and TLB misses of a large matrix.
  const bool huge = bytes >= kHugePage * 3 / 8;
  const std::size_t alignment = huge ? kHugePage : kAlignment;
  const std::size_t rounded = (bytes / alignment + 1) * alignment;
  void* memory = std::aligned_alloc(alignment, rounded);
  if (memory == nullptr) throw std::bad_alloc();
  if (huge) madvise(memory, rounded, MADV_HUGEPAGE);
  return std::unique_ptr<std::byte, FreeMemory>(static_cast<std::byte*>(memory));
}

}  // namespace stela
