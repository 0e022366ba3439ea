#include "cli/command.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <csignal>
#include <format>
#include <new>
#include <ranges>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "base/version.hpp"
#include "base/wrap.hpp"
#include "io/stream/temporary.hpp"

namespace stela::cli {
namespace {

constexpr size_t kHelpIndent = 26;
constexpr size_t kHelpWidth = 100;

/// An option's help, in lines that fit beside the names.
std::string help_lines(std::string_view help) {
  return wrap(help, kHelpWidth - kHelpIndent) | std::views::join_with('\n') |
         std::ranges::to<std::string>();
}

std::string help_footer(std::string_view tool, std::string_view examples) {
  std::string footer = "Examples:\n";
  for (const std::string_view line : split(examples, '\n')) {
    if (!line.empty()) footer += std::format("  {}\n", line);
  }
  return footer + std::format("\nSee also: man stela-{}", tool);
}

/// Shows an option as its names and placeholder, without CLI11's remarks on types and counts.
class PlainFormatter : public CLI::Formatter {
 public:
  PlainFormatter() {
    column_width(kHelpIndent);
    label("Positionals", "Input");
  }
  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_option_text().empty() ? "" : " " + option->get_option_text();
  }
};

}  // namespace

struct Command::State {
  std::string tool;
  CLI::App app;
  std::string section = "Options";
  bool quiet = false;
  bool verbose = false;
  Exit exit = Exit::success;

  /// An option or a positional argument whose values all go through `store`.
  CLI::Option* add(std::string_view usage, Store store, std::string_view help) {
    const std::vector<std::string_view> parts = split(usage, ' ');
    const std::string name(split(parts[0], ',').back());
    const auto store_all = [name, keep = std::move(store)](const CLI::results_t& values) {
      try {
        for (const std::string& value : values) keep(value);
      } catch (const UsageError& error) {
        throw UsageError(std::format("{}: {}", name, error.what()));
      }
      return true;
    };
    return app.add_option(std::string(parts[0]), store_all, help_lines(help))
        ->option_text(parts.size() > 1 ? std::string(parts[1]) : "")
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast)
        ->group(section);
  }

  /// False if the arguments only asked for the help or the version.
  bool parse(int argc, char** argv) {
    try {
      app.parse(argc, argv);
    } catch (const CLI::Success& request) {
      app.exit(request);
      return false;
    } catch (const CLI::ExtrasError&) {
      throw UsageError(std::format("unexpected argument '{}'; see stela {} --help",
                                   app.remaining().at(0), tool));
    } catch (const CLI::ArgumentMismatch&) {
      throw UsageError(std::format("{} needs a value; see stela {} --help", argv[argc - 1], tool));
    } catch (const CLI::ParseError& error) {
      throw UsageError(std::format("{}; see stela {} --help", error.what(), tool));
    }
    if (quiet || verbose) set_console(tool, quiet ? Verbosity::quiet : Verbosity::verbose);
    return true;
  }
};

Command::Command(std::string_view tool, std::string_view summary, std::string_view examples)
    : state_(std::make_unique<State>()) {
  set_console(tool, Verbosity::normal);
  state_->tool = tool;
  state_->app.name(std::format("stela {}", tool));
  state_->app.description(std::string(summary) + '\n');
  state_->app.footer(help_footer(tool, examples));
  state_->app.formatter(std::make_shared<PlainFormatter>());
  state_->app.set_help_flag();
}

Command::~Command() = default;

void Command::section(std::string_view title) { state_->section = title; }

void Command::input(std::string_view name, std::string& path, std::string_view help) {
  state_->add(
            name, [&path](std::string_view value) { path = text(value); }, help)
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
}

void Command::inputs(std::string_view name, std::vector<std::string>& paths,
                     std::string_view help) {
  state_->add(
            name, [&paths](std::string_view value) { paths.push_back(text(value)); }, help)
      ->expected(1, -1)
      ->allow_extra_args()
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void Command::flag(std::string_view name, bool& target, std::string_view help) {
  state_->app.add_flag(std::string(name), target, help_lines(help))->group(state_->section);
}

void Command::option(std::string_view usage, Store store, std::string_view help) {
  state_->add(usage, std::move(store), help);
}

void Command::repeated(std::string_view usage, Store store, std::string_view help) {
  state_->add(usage, std::move(store), help)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void Command::exclusive(std::string_view one, std::string_view other) {
  state_->app.get_option(std::string(one))->excludes(std::string(other));
}

bool Command::given(std::string_view name) const {
  return state_->app.count(std::string(name)) > 0;
}

void Command::refuse(const std::vector<std::string_view>& names, std::string_view reason) const {
  for (const std::string_view name : names) {
    if (given(name)) throw UsageError(std::format("{} {}", name, reason));
  }
}

void Command::exit_with(Exit code) { state_->exit = code; }

int Command::run(int argc, char** argv, const std::function<void()>& work) {
  section("Common options");
  option(
      "--threads N", [](std::string_view value) { set_threads(whole(1)(value)); },
      "Threads to use (default: OMP_NUM_THREADS, else all available CPUs)");
  flag("-q,--quiet", state_->quiet, "Print only errors");
  flag("-v,--verbose", state_->verbose, "Say what is being done");
  exclusive("--quiet", "--verbose");
  state_->app.set_version_flag("--version", std::format("stela {} {}", state_->tool, version()))
      ->description("Print the version")
      ->group(state_->section);
  state_->app.set_help_flag("-h,--help", "Print this help")->group(state_->section);

  // A closed pipe ends the tool quietly, even if its parent ignores the signal.
  std::signal(SIGPIPE, SIG_DFL);
  remove_temporaries_on_signals();
  try {
    if (state_->parse(argc, argv)) work();
  } catch (const UsageError& error) {
    print_error(error.what());
    exit_with(Exit::usage);
  } catch (const std::bad_alloc&) {
    print_error("out of memory");
    exit_with(Exit::failure);
  } catch (const std::exception& error) {
    print_error(error.what());
    exit_with(Exit::failure);
  }
  return static_cast<int>(state_->exit);
}

}  // namespace stela::cli
