#pragma once

#include <string>

#include "api/listener.hpp"
#include "cli/command.hpp"

namespace stela::cli {

/// Adds -o and --to, for a tool that writes matrices.
void add_output_options(Command& command, std::string& path, std::string& format);

/// Shows a job's progress and notes on stderr.
Listener console_listener(Progress& progress);

}  // namespace stela::cli
