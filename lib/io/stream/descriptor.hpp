#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace stela {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  int number() const { return number_; }
  /// A path that opens this file even if it has no name.
  std::string path() const;
  /// Fills `into`, or throws an Error.
  void read_at(size_t offset, std::span<std::byte> into) const;
  /// Reads what has arrived and returns how much that was: 0 at the end.
  size_t read_some(std::span<std::byte> into) const;
  /// Writes everything, or throws an Error that names the file as `name`.
  void write(std::span<const std::byte> bytes, std::string_view name) const;
  /// If this is a pipe, enlarges its buffer, so that its two ends wait for each other less often.
  void widen_pipe() const;

 private:
  int number_;
};

/// Throws an Error such as "cannot open A.npy: No such file or directory", from errno.
[[noreturn]] void throw_system_error(std::string_view action, std::string_view name);

}  // namespace stela
