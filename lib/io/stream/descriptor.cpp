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
