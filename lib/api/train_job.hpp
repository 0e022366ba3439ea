#pragma once

#include <optional>
#include <string>

#include "api/listener.hpp"
#include "synth/signal_model.hpp"
#include "training/options.hpp"

namespace stela {

/// The options of `stela train`.
struct TrainJob {
  std::string input = "-";  ///< a bundle of A, b and x, or a dictionary
  /// If set, signals are drawn afresh for the input's dictionary.
  std::optional<SignalModel> signals;
  bool complex = false;  ///< drawn signals are complex, even for a real dictionary
  TrainOptions options;
  bool check_gradients = false;
  bool check_only = false;
  std::string output = "-";
  std::string format;
  std::string log;
};

/// Trains and writes a model, with a checkpoint beside the output until that is complete.
void run_train_job(const TrainJob& job, const Listener& listener = {});

}  // namespace stela
