#include "cli/signal_options.hpp"

namespace stela::cli {

void add_signal_options(Command& command, SignalModel& model) {
  command.option("--sparsity P", model.sparsity, parse_range,
                 "Probability that an entry is nonzero, or a range LOW:HIGH from which each signal "
                 "draws its own (default 0.1)");
  command.option("--nonzeros K", model.nonzeros, whole(0), "Exactly K nonzero entries instead");
  command.exclusive("--sparsity", "--nonzeros");
  command.option("--snr DB", model.snr, parse_range,
                 "Each signal's signal-to-noise ratio in dB, or a range LOW:HIGH (default inf)");
  command.option("--amplitude LAW", model.amplitude, parse_amplitude,
                 "Nonzero entries are gaussian (default), sign (+1 or -1) or positive");
}

}  // namespace stela::cli
