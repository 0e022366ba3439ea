#include "io/stream/descriptor.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <format>
#include <system_error>

#include "base/error.hpp"

namespace stela {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

std::string Descriptor::path() const { return std::format("/proc/self/fd/{}", number_); }

void Descriptor::read_at(size_t offset, std::span<std::byte> into) const {
  for (size_t done = 0; done < into.size();) {
    const ssize_t got =
        pread(number_, &into[done], into.size() - done, static_cast<off_t>(offset + done));
    if (got == 0) throw Error("the file shrank while it was being read");
    if (got < 0 && errno != EINTR) throw_system_error("read", "it");
    if (got > 0) done += static_cast<size_t>(got);
  }
}

size_t Descriptor::read_some(std::span<std::byte> into) const {
  while (true) {
    const ssize_t got = read(number_, into.data(), into.size());
    if (got >= 0) return static_cast<size_t>(got);
    if (errno != EINTR) throw_system_error("read", "it");
  }
}

void Descriptor::write(std::span<const std::byte> bytes, std::string_view name) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(number_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes = bytes.subspan(static_cast<size_t>(written));
    } else if (errno != EINTR) {
      throw_system_error("write", name);
    }
  }
}

void Descriptor::widen_pipe() const { fcntl(number_, F_SETPIPE_SZ, 1 << 20); }

void throw_system_error(std::string_view action, std::string_view name) {
  throw Error(
      std::format("cannot {} {}: {}", action, name, std::generic_category().message(errno)));
}

}  // namespace stela
