#pragma once

#include <functional>
#include <string_view>

namespace stela {

/// Hears how a job on files is going.
struct Listener {
  std::function<void(double)> progress = [](double /*fraction*/) {};
  /// Something that the user should know about the result.
  std::function<void(std::string_view)> note = [](std::string_view) {};
  /// What is being done, for those who ask.
  std::function<void(std::string_view)> detail = [](std::string_view) {};
};

}  // namespace stela
