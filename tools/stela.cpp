// The launcher. It loads none of the libraries, so it adds almost nothing to a tool's start-up.

#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <print>
#include <string>
#include <string_view>

#include "base/limits.hpp"
#include "base/version.hpp"

namespace {

namespace fs = std::filesystem;

constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;

struct Tool {
  std::string_view name;
  std::string_view job;
};

constexpr std::array kTools{
    Tool{"gen-dict", "Make a dictionary A"},
    Tool{"gen-data", "Draw sparse signals x and measure them: b = Ax + noise"},
    Tool{"train", "Train an unrolled network"},
    Tool{"solve", "Recover x from b, with a solver or a trained network"},
    Tool{"eval", "Score estimates against the truth"},
    Tool{"plot", "Draw tables, signals, images and spectra"},
    Tool{"info", "Describe a matrix, a bundle or a model"},
    Tool{"convert", "Change formats, assemble bundles and join shards"},
};

constexpr const char* kOptionsAndExamples = R"(
Options:
  --sweep-mk  Print the path of sweep.mk, for a Makefile to include
  --cores     Print how many cores the tools use by default
  --version   Print the version
  -h,--help   Print this help; `stela TOOL --help` describes a tool

Examples:
  stela solve --dict mine.mat:A mine.mat:Y -o X.mat
  stela gen-dict --rows 250 --cols 500 -o A.npy
  stela gen-data A.npy --count 1024 --sparsity 0.1 --snr 20 | stela solve | stela eval

See also: man stela
)";

void print_help(std::FILE* stream) {
  std::fputs("Recover a sparse x from b = Ax + noise.\n\nUsage: stela TOOL [OPTIONS]\n\nTools:\n",
             stream);
  for (const Tool& tool : kTools) std::println(stream, "  {:10}  {}", tool.name, tool.job);
  std::fputs(kOptionsAndExamples, stream);
}

/// A path relative to the launcher's real folder, so that links and a moved tree work.
fs::path from_launcher(const fs::path& relative) {
  // The kernel's record of the path that was run, which unlike /proc exists in any chroot.
  const auto* launcher = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  return (fs::canonical(launcher).parent_path() / relative).lexically_normal();
}

int launch(const char* name, char** arguments) {
  if (!std::ranges::contains(kTools, name, &Tool::name)) {
    std::println(stderr, "stela: there is no tool called '{}'; see stela --help", name);
    return kWrongUsage;
  }
  const fs::path installed = from_launcher("../libexec/stela");
  const fs::path tool = (fs::exists(installed) ? installed : from_launcher(".")) / name;
  // The tools call BLAS on one thread, so OpenBLAS need not start a pool of its own.
  setenv("OPENBLAS_NUM_THREADS", "1", 1);
  execv(tool.c_str(), arguments);
  std::println(stderr, "stela: cannot run {}: {}", tool.c_str(), std::strerror(errno));
  return kFailure;
}

int dispatch(int argc, char** argv) {
  if (argc < 2) {
    print_help(stderr);
    return kWrongUsage;
  }
  const std::string_view first = argv[1];
  if (first == "help" && argc > 2) {
    std::string help = "--help";
    std::array<char*, 3> arguments{argv[2], help.data(), nullptr};
    return launch(argv[2], arguments.data());
  }
  if (first == "--sweep-mk") {
    std::println("{}", fs::canonical(from_launcher("../share/stela/sweep.mk")).c_str());
  } else if (first == "--cores") {
    std::println("{}", stela::default_threads());
  } else if (first == "--version") {
    std::println("stela {}", stela::version());
  } else if (first == "--help" || first == "-h" || first == "help") {
    print_help(stdout);
  } else {
    return launch(argv[1], argv + 1);
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return dispatch(argc, argv);
  } catch (const fs::filesystem_error& error) {
    std::println(stderr, "stela: {}: {}", error.path1().c_str(), error.code().message().c_str());
    return kFailure;
  }
}
