#pragma once

#include "cli/command.hpp"
#include "synth/signal_model.hpp"

namespace stela::cli {

/// Adds --sparsity, --nonzeros, --snr and --amplitude.
void add_signal_options(Command& command, SignalModel& model);

}  // namespace stela::cli
