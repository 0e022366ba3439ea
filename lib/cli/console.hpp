#pragma once

#include <chrono>
#include <string_view>

/// What a tool tells its user on stderr, as lines that start with "stela TOOL: ".
namespace stela::cli {

enum class Verbosity { quiet, normal, verbose };

void set_console(std::string_view tool, Verbosity verbosity);

void print_error(std::string_view message);
/// Something that the user should know; --quiet hides it.
void note(std::string_view message);
/// Shown only with --verbose.
void detail(std::string_view message);

/// A progress line with the time left. It appears only on a terminal, once the work has proved
/// long, and is wiped at the end.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// `fraction` of the work is done. Cheap enough to call often, from one thread at a time.
  void update(double fraction, std::string_view status = {});

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point started_ = Clock::now();
  Clock::time_point drawn_ = started_;
};

}  // namespace stela::cli
