#pragma once

#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "io/input.hpp"
#include "io/stream/bytes.hpp"

namespace stela::test {

/// An empty folder that lasts as long as this object.
class Folder {
 public:
  Folder() { REQUIRE(mkdtemp(path_.data()) != nullptr); }
  ~Folder() { std::filesystem::remove_all(path_); }

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "stela-test-XXXXXX";
};

inline std::string bytes_of(const Array& array) {
  return {reinterpret_cast<const char*>(array.data()), array.layout().bytes()};
}

inline std::string contents_of(const std::string& path) { return open_bytes(path)->text(); }

inline Input input_of(std::string_view text) { return open_input(borrow_bytes(text), "file"); }

/// The message of the Error that `action` throws.
template <class Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace stela::test
