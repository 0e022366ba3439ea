#pragma once

#include <cstddef>
#include <filesystem>

/// What the machine, the cgroups and the ulimits leave to this process. Amounts of memory are
/// bytes, infinite where there is no limit. Tests pass a `root` with a /proc and a /sys of their
/// own.
namespace stela {

/// The least that RAM, the ulimits and each enclosing cgroup still allow.
double memory_allowed(const std::filesystem::path& root);

/// What `ulimit -v` and `ulimit -d` still allow. They count mappings that are never touched.
double address_space_allowed();

/// The CPUs that the process may run on, or fewer if an enclosing cgroup has a quota.
std::size_t cores_allowed(const std::filesystem::path& root);

/// OMP_NUM_THREADS if it is set, else cores_allowed().
std::size_t default_threads();

}  // namespace stela
