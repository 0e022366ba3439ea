#pragma once

#include <string>

#include "io/stream/descriptor.hpp"

namespace stela {

/// A fresh hidden file name. Whatever has that name is removed by the destructor, or by a signal
/// that ends the process.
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
  static std::string scratch_folder();

  std::string path_;
};

}  // namespace stela
