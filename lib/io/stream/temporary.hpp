#pragma once

#include <string>

#include "io/stream/descriptor.hpp"

namespace stela {

/// TMPDIR, or /tmp.
std::string scratch_folder();

/// Writes to a file there. If that fails, the Error names the folder and the way out.
void write_scratch(const Descriptor& file, std::span<const std::byte> bytes);

/// Makes the signals that end a program remove its TemporaryNames first. It leaves alone those that
/// are handled or ignored. For a main(): the library never calls it.
void remove_temporaries_on_signals();

/// A fresh hidden file name. Whatever has that name is removed by the destructor.
class TemporaryName {
 public:
  /// In `folder`; by default in TMPDIR.
  explicit TemporaryName(const std::string& folder = scratch_folder());
  TemporaryName(const TemporaryName&) = delete;
  TemporaryName& operator=(const TemporaryName&) = delete;
  ~TemporaryName();

  const std::string& path() const { return path_; }
  /// Creates the file. The descriptor is invalid, with errno set, if that fails.
  Descriptor create(unsigned mode) const;
  /// Creates a file that only this user can read, or throws an Error.
  Descriptor create_private() const;

 private:
  std::string path_;
};

}  // namespace stela
