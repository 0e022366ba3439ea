#include "plot/gnuplot.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <format>
#include <map>
#include <sstream>

#include "base/error.hpp"

namespace stela::plot {
namespace {

Descriptor memory_file() {
  Descriptor file(memfd_create("gnuplot", MFD_CLOEXEC));
  if (!file) throw_system_error("create", "a file for gnuplot");
  return file;
}

std::string contents(const Descriptor& file) {
  const off_t size = lseek(file.number(), 0, SEEK_END);
  std::string text(size, '\0');
  if (pread(file.number(), text.data(), size, 0) != size)
    throw_system_error("read", "gnuplot's output");
  return text;
}

std::string last_line(const std::string& text) {
  std::istringstream lines(text);
  std::string last = "it gave no reason";
  for (std::string line; std::getline(lines >> std::ws, line);) last = line;
  return last;
}

/// What gnuplot writes for this script. Files stand in for pipes, so that neither side can block.
std::string run_gnuplot(const std::string& script) {
  const std::array streams = {memory_file(), memory_file(), memory_file()};
  streams[STDIN_FILENO].write(std::as_bytes(std::span(script)), "gnuplot's script");
  lseek(streams[STDIN_FILENO].number(), 0, SEEK_SET);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_adddup2(&actions, streams[stream].number(), stream);
  }
  std::array<std::string, 2> words = {"gnuplot", "--default-settings"};
  const std::array<char*, 3> arguments = {words[0].data(), words[1].data(), nullptr};
  pid_t child = 0;
  const int failure =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw Error("cannot run gnuplot; install it (on Debian, gnuplot-nox)");

  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0) {
    throw Error("gnuplot failed: " + last_line(contents(streams[STDERR_FILENO])));
  }
  return contents(streams[STDOUT_FILENO]);
}

}  // namespace

Medium output_medium(const std::string& path, const std::string& to) {
  static const std::map<std::string, Medium> media = {
      {".txt", Medium::text}, {".svg", Medium::svg}, {".png", Medium::png}, {".pdf", Medium::pdf}};
  const std::string extension = std::filesystem::path(path).extension();
  if (!to.empty() && media.contains(extension) && extension != "." + to) {
    throw UsageError(std::format("--to {} contradicts the name {}", to, path));
  }
  if (to.empty() && extension.empty()) return Medium::text;
  const auto found = media.find(to.empty() ? extension : "." + to);
  if (found == media.end()) {
    throw UsageError(
        std::format("cannot draw {}: end its name with .svg, .png, .pdf or .txt", path));
  }
  return found->second;
}

void draw(const Chart& chart, const Look& look, Output& output) {
  if (look.medium == Medium::png || look.medium == Medium::pdf) output.require_binary();
  output.write(run_gnuplot(gnuplot_script(chart, look)));
  output.commit();
}

}  // namespace stela::plot
