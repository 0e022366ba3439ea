#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace stela {

/// The content of a file, of a pipe or of a member of an archive.
///
/// Errors from here and from the parsers above do not name the file: naming() adds that.
class Bytes {
 public:
  explicit Bytes(size_t size) : size_(size) {}
  virtual ~Bytes() = default;

  size_t size() const { return size_; }
  /// Fills `into`, or throws an Error.
  void read(size_t offset, std::span<std::byte> into);
  /// Up to `count` bytes from `offset`.
  std::string text(size_t offset = 0, size_t count = std::string::npos);
  /// Hands those bytes to `consume`, a block at a time. Errors in reading them cite `name`.
  void for_each_block(const std::function<void(std::span<const std::byte>)>& consume,
                      const std::string& name, size_t offset = 0, size_t count = std::string::npos);

  /// Whether reads are only fast in ascending order, and from one thread.
  virtual bool sequential() const { return false; }
  /// Lifts that limit, at the cost of a pass over the bytes.
  virtual void allow_random_access() {}
  /// A path that opens these bytes; empty if there is none.
  virtual std::string path() const { return {}; }

 protected:
  void grow(size_t count) { size_ += count; }

 private:
  virtual void fetch(size_t offset, std::span<std::byte> into) = 0;

  size_t size_;
};

/// Bytes that the caller keeps alive.
std::shared_ptr<Bytes> borrow_bytes(std::string_view bytes);

/// Opens "-" or a path. A pipe is read to its end, into a Spool.
std::shared_ptr<Bytes> open_bytes(const std::string& path);

/// How messages name "-" or a path.
std::string display_name(const std::string& path);

/// Runs `action`, putting `name` before the message of any Error that does not start with it.
template <class Action>
decltype(auto) naming(const std::string& name, Action&& action) {
  try {
    return action();
  } catch (const Error& error) {
    if (std::string_view(error.what()).starts_with(name + ": ")) throw;
    throw Error(name + ": " + error.what());
  }
}

}  // namespace stela
