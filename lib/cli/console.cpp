#include "cli/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <format>
#include <string>

namespace stela::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kWipeLine = "\r\033[K";

std::string speaker = "stela";
Verbosity loudness = Verbosity::normal;
bool progress_showing = false;

/// One write, so that the tools of a pipeline do not mix their lines.
void show(const std::string& text, bool is_progress) {
  const std::string wiped = std::format("{}{}", progress_showing ? kWipeLine : "", text);
  std::fwrite(wiped.data(), 1, wiped.size(), stderr);
  progress_showing = is_progress;
}

std::string time_left(double seconds) {
  const auto whole = static_cast<long>(seconds) + 1;
  if (whole < 120) return std::format("{} s left", whole);
  if (whole < 7200) return std::format("{} min left", (whole + 30) / 60);
  return std::format("{:.1f} h left", seconds / 3600);
}

}  // namespace

void set_console(std::string_view tool, Verbosity verbosity) {
  speaker = std::format("stela {}", tool);
  loudness = verbosity;
}

void print_error(std::string_view message) {
  std::string line = std::format("{}: {}", speaker, message);
  // Messages quote files and their names, which must not break the line or steer the terminal.
  std::replace_if(line.begin(), line.end(), [](unsigned char letter) { return letter < ' '; }, '?');
  show(line + '\n', false);
}

void note(std::string_view message) {
  if (loudness != Verbosity::quiet) print_error(message);
}

void detail(std::string_view message) {
  if (loudness == Verbosity::verbose) print_error(message);
}

Progress::~Progress() {
  if (progress_showing) show("", false);
}

void Progress::update(double fraction, std::string_view status) {
  const Clock::time_point now = Clock::now();
  if (loudness == Verbosity::quiet || now < started_ + 1s || now < drawn_ + 200ms) return;
  drawn_ = now;
  winsize terminal{};
  if (fraction <= 0 || ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal) != 0) return;
  const double done = std::min(fraction, 1.0);
  const double elapsed = std::chrono::duration<double>(now - started_).count();
  std::string line = std::format("{}: {:3.0f}%, {}  {}", speaker, 100 * done,
                                 time_left(elapsed * (1 - done) / done), status);
  if (terminal.ws_col > 0 && line.size() >= terminal.ws_col) line.resize(terminal.ws_col - 1);
  show(line, true);
}

}  // namespace stela::cli
