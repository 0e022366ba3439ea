#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cli/console.hpp"
#include "cli/parsers.hpp"

namespace stela::cli {

enum class Exit { success = 0, failure = 1, usage = 2, unconverged = 3 };

/// A tool's command line. It adds --help, --version, --quiet, --verbose and --threads.
class Command {
 public:
  /// `examples` is one command on each line.
  Command(std::string_view tool, std::string_view summary, std::string_view examples);
  ~Command();

  /// Starts a section of the help.
  void section(std::string_view title);

  /// The positional argument, which leaves `path` as it is when absent.
  void input(std::string_view name, std::string& path, std::string_view help);
  void inputs(std::string_view name, std::vector<std::string>& paths, std::string_view help);

  void flag(std::string_view name, bool& target, std::string_view help);

  /// `usage` is the names and a placeholder, as in "-o,--output FILE". `parse` turns the text into
  /// a value for `target`, which may be a std::optional.
  template <class Target, class Parse>
  void option(std::string_view usage, Target& target, Parse parse, std::string_view help) {
    option(
        usage, [&target, read = std::decay_t<Parse>(parse)](auto value) { target = read(value); },
        help);
  }
  using Store = std::function<void(std::string_view)>;
  void option(std::string_view usage, Store store, std::string_view help);
  /// An option that may be given several times.
  void repeated(std::string_view usage, Store store, std::string_view help);

  /// Makes it wrong usage to give both of these options.
  void exclusive(std::string_view one, std::string_view other);

  /// Whether the user gave the option with this long name, such as "--seed".
  bool given(std::string_view name) const;
  /// Throws the UsageError "NAME reason" if any of these options was given.
  void refuse(const std::vector<std::string_view>& names, std::string_view reason) const;

  /// Parses the arguments and runs `work`. Prints any error as one line, and returns the exit code.
  int run(int argc, char** argv, const std::function<void()>& work);
  /// The exit code for when `work` returns.
  void exit_with(Exit code);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace stela::cli
