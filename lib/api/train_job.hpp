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
  bool complex = false;         ///< drawn signals are complex, even for a real dictionary
  std::optional<size_t> joint;  ///< columns that share a support; by default as a bundle records
  TrainOptions options;
  bool check_gradients = false;
  bool check_only = false;
  std::string output = "-";
  std::string format;
  std::string log;
};

/// Trains and writes a model, with a checkpoint beside the output until that is complete.
/// Returns why the model is of no use, if so.
std::optional<std::string> run_train_job(const TrainJob& job, const Listener& listener = {});

}  // namespace stela
