#pragma once

#include "base/memory.hpp"
#include "io/stream/bytes.hpp"
#include "io/stream/descriptor.hpp"

namespace stela {

/// Bytes that are kept as they arrive: the first few megabytes in memory, and the rest in a
/// nameless file under TMPDIR. If that fills up, the Error says so.
class Spool : public Bytes {
 public:
  Spool() : Bytes(0) {}

  void append(std::span<const std::byte> bytes);
  /// Appends all that comes through a pipe, until it ends.
  void drain(const Descriptor& pipe);

 private:
  /// Appends what the kernel can move from the pipe by itself: usually all.
  void splice_to_file(const Descriptor& pipe);
  void fetch(size_t offset, std::span<std::byte> into) override;

  std::unique_ptr<std::byte, FreeMemory> memory_;
  Descriptor file_;
};

}  // namespace stela
