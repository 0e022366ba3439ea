#include "base/memory.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <format>
#include <fstream>
#include <limits>
#include <new>
#include <string>

#include "base/error.hpp"

namespace stela {
namespace {

constexpr double kUnlimited = std::numeric_limits<double>::infinity();
constexpr double kWorthChecking = 8 << 20;  // reading /proc costs more than a small allocation
constexpr std::size_t kHugePage = 2 << 20;

/// The number that follows `key` in a kernel table, or that opens the file if `key` is empty.
double kernel_figure(const std::string& path, std::string_view key, double fallback) {
  std::ifstream table(path);
  for (std::string word; !key.empty() && table >> word && word != key;) {
  }
  double figure = 0;
  return table >> figure ? figure : fallback;
}

double ulimit_room(int resource, std::string_view usage_key) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return kUnlimited;
  return static_cast<double>(limit.rlim_cur) -
         1024 * kernel_figure("/proc/self/status", usage_key, 0);
}

/// What the memory cgroup leaves, in either version of that interface. Page cache gives way.
double cgroup_room() {
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool first_version = line.find(":memory:") != std::string::npos;
    if (!first_version && !line.starts_with("0::")) continue;
    const std::string folder = std::format("/sys/fs/cgroup{}{}/", first_version ? "/memory" : "",
                                           line.substr(line.find(":/") + 1));
    return kernel_figure(folder + (first_version ? "memory.limit_in_bytes" : "memory.max"), "",
                         kUnlimited) -
           kernel_figure(folder + "memory.stat", first_version ? "rss" : "anon", 0);
  }
  return kUnlimited;
}

}  // namespace

double available_memory() {
  const double ram = 1024 * kernel_figure("/proc/meminfo", "MemAvailable:", kUnlimited);
  return std::max(0.0, std::min({ram, cgroup_room(), ulimit_room(RLIMIT_AS, "VmSize:"),
                                 ulimit_room(RLIMIT_DATA, "VmData:")}));
}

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
