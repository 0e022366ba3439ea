#include "io/stream/spool.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <vector>

#include "io/stream/temporary.hpp"

namespace stela {
namespace {

/// allocate() rounds this up to whole huge pages with nothing to spare.
constexpr size_t kInMemory = (size_t{16} << 20) - kAlignment;

}  // namespace

void Spool::append(std::span<const std::byte> bytes) {
  if (!memory_) memory_ = allocate(kInMemory);
  const size_t held = std::min(size(), kInMemory);
  const size_t fitting = std::min(bytes.size(), kInMemory - held);
  std::copy_n(bytes.data(), fitting, memory_.get() + held);
  if (fitting < bytes.size()) {
    if (!file_) file_ = TemporaryName().create_private();
    write_scratch(file_, bytes.subspan(fitting));
  }
  grow(bytes.size());
}

void Spool::drain(const Descriptor& pipe) {
  pipe.widen_pipe();
  std::vector<std::byte> buffer(256 << 10);  // stays in the cache
  while (const size_t count = pipe.read_some(buffer)) {
    append({buffer.data(), count});
    if (file_) splice_to_file(pipe);
  }
}

void Spool::splice_to_file(const Descriptor& pipe) {
  // A relay takes the pages over without a copy, so the writer is not locked out while they go on.
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return;
  const Descriptor outlet(ends[0]);
  const Descriptor inlet(ends[1]);
  inlet.widen_pipe();
  const auto move = [](const Descriptor& from, const Descriptor& to, size_t most) {
    return static_cast<size_t>(
        std::max(0Z, splice(from.number(), nullptr, to.number(), nullptr, most, 0)));
  };
  while (const size_t count = move(pipe, inlet, 1 << 20)) {
    const size_t moved = move(outlet, file_, count);
    grow(moved);
    if (moved == count) continue;
    // An ordinary write takes the rest, or says why it cannot.
    std::vector<std::byte> rest(count - moved);
    append({rest.data(), outlet.read_some(rest)});
  }
}

void Spool::fetch(size_t offset, std::span<std::byte> into) {
  const size_t start = std::min(offset, kInMemory);
  const size_t held = std::min(into.size(), kInMemory - start);
  std::copy_n(memory_.get() + start, held, into.data());
  if (held < into.size()) file_.read_at(offset + held - kInMemory, into.subspan(held));
}

}  // namespace stela
