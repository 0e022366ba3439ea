#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/stream/descriptor.hpp"
#include "io/stream/temporary.hpp"

namespace stela {

/// A file that appears whole or not at all. Until commit() an older file stays as it was, and the
/// new one has no name. An older file that is a mount point can only be overwritten, which commit()
/// does once it has the room. Standard output, devices and FIFOs are written directly.
class Output {
 public:
  /// `path` is "-" or empty for standard output. Throws an Error if it cannot be written, or is one
  /// of `inputs` (arguments as open_input takes them; empty ones are ignored).
  explicit Output(const std::string& path, const std::vector<std::string>& inputs = {});

  /// For messages: the path, or "standard output".
  const std::string& name() const { return name_; }
  bool is_terminal() const;
  /// Throws a UsageError if this is a terminal.
  void require_binary() const;

  /// Claims disk space for so many more bytes, so that a full disk shows before the long work.
  void reserve(size_t bytes);
  /// Unbuffered.
  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
  void commit();

 private:
  bool open_temporary(const std::string& folder);
  /// False if the target cannot be renamed over.
  bool rename_over_target();
  void copy_over_target() const;

  std::string name_;
  std::string target_;  ///< where commit() puts the file; empty when writing directly
  std::optional<TemporaryName> temporary_;  ///< its name meanwhile, if it needs one
  Descriptor file_;
  bool replacing_ = false;  ///< whether the target exists
  bool beside_ = true;      ///< whether file_ is in the target's folder
  size_t written_ = 0;
  size_t flushed_ = 0;  ///< how much of that is on its way to the disk
};

}  // namespace stela
