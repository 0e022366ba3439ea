#include "io/stream/temporary.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <format>
#include <random>

#include "base/error.hpp"

namespace stela {
namespace {

/// A signal handler may neither lock nor allocate, so the live names sit in a fixed table.
std::array<std::atomic<const char*>, 64> live_names;

void replace_live_name(const char* from, const char* to) {
  for (auto& slot : live_names) {
    if (const char* expected = from; slot.compare_exchange_strong(expected, to)) return;
  }
}

void remove_names_and_die(int number) {
  for (const auto& slot : live_names) {
    if (const char* path = slot.load()) unlink(path);
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

void remove_temporaries_on_signals() {
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU, SIGXFSZ}) {
    struct sigaction current{};
    if (sigaction(number, nullptr, &current) == 0 && current.sa_handler == SIG_DFL) {
      std::signal(number, remove_names_and_die);
    }
  }
}

TemporaryName::TemporaryName(const std::string& folder) {
  std::random_device entropy;
  path_ = std::format("{}/.stela-{:08x}{:08x}", folder, entropy(), entropy());
  replace_live_name(nullptr, path_.c_str());
}

TemporaryName::~TemporaryName() {
  unlink(path_.c_str());
  replace_live_name(path_.c_str(), nullptr);
}

Descriptor TemporaryName::create(unsigned mode) const {
  return Descriptor(open(path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode));
}

Descriptor TemporaryName::create_private() const {
  Descriptor file = create(0600);
  if (!file) throw_system_error("create a file in TMPDIR,", scratch_folder());
  return file;
}

void write_scratch(const Descriptor& file, std::span<const std::byte> bytes) {
  try {
    file.write(bytes, "a temporary file in " + scratch_folder());
  } catch (const Error& error) {
    throw Error(std::format("{}; set TMPDIR to a folder with more room", error.what()));
  }
}

std::string scratch_folder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

}  // namespace stela
