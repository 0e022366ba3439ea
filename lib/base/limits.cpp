#include "base/limits.hpp"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <string>
#include <vector>

namespace stela {
namespace {

namespace fs = std::filesystem;

constexpr double kUnlimited = std::numeric_limits<double>::infinity();

/// The number that follows `key` in a kernel table, or that opens the file if `key` is empty.
double figure(const fs::path& path, std::string_view key, double fallback) {
  std::ifstream table(path);
  for (std::string word; !key.empty() && table >> word && word != key;) {
  }
  double number = 0;
  return table >> number ? number : fallback;
}

double ulimit_room(int resource, std::string_view usage_key) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return kUnlimited;
  return static_cast<double>(limit.rlim_cur) - 1024 * figure("/proc/self/status", usage_key, 0);
}

/// The folders of the process's cgroup and of all above it: in version 1's tree of that
/// controller, or in version 2's one tree if `controller` is empty.
std::vector<fs::path> cgroups(const fs::path& root, const std::string& controller) {
  std::ifstream table(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(table, id, ':') &&
                                          std::getline(table, controllers, ':') &&
                                          std::getline(table, path);) {
    if (!("," + controllers + ",").contains("," + controller + ",")) continue;
    std::vector folders{root / "sys/fs/cgroup" / controller};
    for (const fs::path& name : fs::path(path).relative_path()) {
      folders.push_back(folders.back() / name);
    }
    return folders;
  }
  return {};
}

}  // namespace

double address_space_allowed() {
  return std::min(ulimit_room(RLIMIT_AS, "VmSize:"), ulimit_room(RLIMIT_DATA, "VmData:"));
}

double memory_allowed(const fs::path& root) {
  double room = std::min(address_space_allowed(),
                         1024 * figure(root / "proc/meminfo", "MemAvailable:", kUnlimited));
  // Page cache gives way, so only anonymous and shared memory count as used.
  const auto obey = [&](const fs::path& group, const char* limit_file, const char* anonymous,
                        const char* shared) {
    const double limit = figure(group / limit_file, "", kUnlimited);
    if (limit >= 0x1p62) return;  // version 1 writes "none" as nearly 2⁶³
    const fs::path usage = group / "memory.stat";
    room = std::min(room, limit - figure(usage, anonymous, 0) - figure(usage, shared, 0));
  };
  for (const fs::path& group : cgroups(root, "")) obey(group, "memory.max", "anon", "shmem");
  for (const fs::path& group : cgroups(root, "memory")) {
    obey(group, "memory.limit_in_bytes", "total_rss", "total_shmem");
  }
  return std::max(0.0, room);
}

std::size_t cores_allowed(const fs::path& root) {
  cpu_set_t cpus;
  double cores = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
  for (const fs::path& group : cgroups(root, "")) {
    double quota = 0;
    double period = 0;
    if (std::ifstream(group / "cpu.max") >> quota >> period)
      cores = std::min(cores, quota / period);
  }
  for (const fs::path& group : cgroups(root, "cpu")) {
    const double quota = figure(group / "cpu.cfs_quota_us", "", -1);
    if (quota > 0) cores = std::min(cores, quota / figure(group / "cpu.cfs_period_us", "", 0));
  }
  return static_cast<std::size_t>(std::max(1.0, std::ceil(cores)));
}

std::size_t default_threads() {
  const char* asked = std::getenv("OMP_NUM_THREADS");
  const long count = asked != nullptr ? std::strtol(asked, nullptr, 10) : 0;
  return count > 0 ? count : cores_allowed("/");
}

}  // namespace stela
