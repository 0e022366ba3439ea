#include "base/limits.hpp"

#include <doctest/doctest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>

namespace fs = std::filesystem;

namespace {

/// A root folder with the kernel's tables, on a machine with 8 GB free.
struct Machine {
  fs::path root = fs::temp_directory_path() / ("stela-limits-" + std::to_string(getpid()));

  Machine() { write("proc/meminfo", "MemTotal: 9999999 kB\nMemAvailable: 7812500 kB\n"); }
  ~Machine() { fs::remove_all(root); }

  void write(const fs::path& file, const char* text) const {
    fs::create_directories((root / file).parent_path());
    std::ofstream(root / file) << text;
  }
};

}  // namespace

TEST_CASE_FIXTURE(Machine, "the limits of an enclosing cgroup hold, in version 2") {
  write("proc/self/cgroup", "0::/job/step/task\n");
  write("sys/fs/cgroup/job/step/task/memory.max", "max\n");
  write("sys/fs/cgroup/job/step/task/cpu.max", "max 100000\n");
  CHECK(stela::memory_allowed(root) == 8e9);
  CHECK(stela::cores_allowed(root) == stela::cores_allowed(root / "no cgroups"));

  write("sys/fs/cgroup/job/step/memory.max", "900000000\n");
  write("sys/fs/cgroup/job/memory.max", "1000000000\n");
  write("sys/fs/cgroup/job/memory.stat", "anon 300000000\nfile 650000000\nshmem 100000000\n");
  write("sys/fs/cgroup/job/cpu.max", "50000 100000\n");
  CHECK(stela::memory_allowed(root) == 6e8);
  CHECK(stela::cores_allowed(root) == 1);
}

TEST_CASE_FIXTURE(Machine, "a container's limits hold, in version 1") {
  // The container sees its own group as the top of each tree, under the host's name for it.
  write("proc/self/cgroup", "5:cpuset:/\n4:memory:/docker/a:b\n3:cpu,cpuacct:/docker/a:b\n0::/\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "500000000\n");
  write("sys/fs/cgroup/memory/memory.stat", "rss 1\ntotal_rss 100000000\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "100000\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  CHECK(stela::memory_allowed(root) == 4e8);
  CHECK(stela::cores_allowed(root) == 1);
}
