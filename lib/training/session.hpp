#pragma once

#include <chrono>
#include <cmath>
#include <functional>
#include <memory>

#include "training/objective.hpp"
#include "training/state.hpp"
#include "training/train.hpp"

namespace stela {

class Session;

/// A part of a recipe. `run` keeps all that it needs between steps in the session's state, and
/// calls Session::tick() after each; a resumed run calls it again in the middle.
struct Stage {
  std::string name;

  double cost;  ///< relative to the other stages, for the time left
  std::function<void(Session&)> run;
};

/// How to train: a start, data, and stages to run in order.
struct Plan {
  Model start;
  TrainingData data;
  size_t validation_size;
  std::vector<Stage> stages;
};

/// Runs a plan. It keeps the best model that was validated, reports progress, and checkpoints.
class Session {
 public:
  Session(Plan plan, const TrainOptions& options);

  TrainSummary run();

  // What stages use.

  TrainingState& state() { return state_; }
  const TrainOptions& options() const { return options_; }
  const TrainingData& data() const { return plan_.data; }
  const Network& network() const { return find_network(options_.method); }
  size_t layers() const { return options_.layers; }
  const Sample& validation() const { return validation_; }

  /// The objective at these parameters.
  Objective& at(const Arrays& parameters, size_t depth);
  /// Training examples that no earlier call returned, as far as there are any.
  Sample draw(size_t count);
  /// Validates the current parameters, keeps them if they are the best of the stage or of the run,
  /// and adds a point to the curve. Returns their loss.
  double validate(size_t depth, double rate = 0, double tau = 0, double training_loss = NAN);
  /// Ends a step, `fraction` of the way through the stage.
  void tick(double fraction);

 private:
  using Clock = std::chrono::steady_clock;

  void save_checkpoint();
  void record_limits(Record& record);
  std::vector<Record> curve() const;

  Plan plan_;
  const TrainOptions& options_;
  Sample validation_;
  TrainingState state_;
  std::unique_ptr<Objective> objective_;
  Clock::time_point next_checkpoint_;
};

}  // namespace stela
