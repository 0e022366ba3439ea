#include "base/blas.hpp"

#include <cblas.h>

#include <algorithm>
#include <cmath>
#include <format>
#include <memory>
#include <mutex>
#include <vector>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/threads.hpp"

extern "C" void* blas_memory_alloc(int position);
extern "C" void blas_memory_free(void* workspace);
extern "C" [[gnu::weak]] int blas_thread_shutdown_();  // only builds with threads have it

namespace stela {
namespace {

// What OpenBLAS maps for each call in progress, with its guard pages.
constexpr double kWorkspaceBytes = 129 << 20;

std::mutex mutex;
std::size_t holders = 0;  // threads inside a scope
std::size_t workspaces = 0;
int host_threads = 0;
thread_local std::size_t depth = 0;

/// OpenBLAS tries for ever to map a workspace, but keeps those it has. So under a ulimit they are
/// mapped here, where we can look before each.
void reserve_workspaces(std::size_t count) {
  if (count <= workspaces || std::isinf(address_space_allowed())) return;
  // Newer releases set a workspace aside for their own pool, even if that has no threads.
  if (workspaces == 0 && blas_thread_shutdown_ != nullptr && openblas_get_num_threads() == 1)
    blas_thread_shutdown_();
  std::vector<std::unique_ptr<void, decltype(&blas_memory_free)>> held;
  while (held.size() < count) {
    if (const double room = address_space_allowed(); room < kWorkspaceBytes) {
      throw Error(std::format(
          "OpenBLAS needs {:.0f} MB of address space but {:.0f} MB is left; raise ulimit -v or -d",
          kWorkspaceBytes / 1e6, room / 1e6));
    }
    held.emplace_back(blas_memory_alloc(0), blas_memory_free);
  }
  workspaces = count;
}

}  // namespace

BlasScope::BlasScope() {
  if (depth == 0) {
    const std::lock_guard lock(mutex);
    reserve_workspaces(std::max(threads(), holders + 1));
    if (holders++ == 0) {
      host_threads = openblas_get_num_threads();
      if (host_threads != 1) openblas_set_num_threads(1);  // which would start its pool again
    }
  }
  ++depth;
}

BlasScope::~BlasScope() {
  if (--depth > 0) return;
  const std::lock_guard lock(mutex);
  if (--holders == 0 && host_threads != 1) openblas_set_num_threads(host_threads);
}

}  // namespace stela
