#pragma once

#include <stdexcept>

namespace stela {

/// A failure that the user can act on. The message is one line: the cause, then the way out.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Options that are out of range, contradict each other or would be ignored.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace stela
