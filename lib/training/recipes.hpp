#pragma once

#include "training/search.hpp"

namespace stela {

/// What the network's starting values come from. Throws an Error if it cannot take the data.
Start start_of(const TrainOptions& options, const TrainingData& data, bool published);
Model starting_model(const TrainOptions& options, const TrainingData& data, bool published);

/// Starting parameters with one of the values that training chooses among.
struct Choice {
  std::string label;  ///< " at epsilon 0.1", or empty if there is nothing to choose
  Arrays parameters;
};
std::vector<Choice> choices_of(const Model& start);

/// Ours: it needs no tuning.
Plan fast_plan(const TrainOptions& options, const TrainingData& data);
/// The end-to-end schedule of Hemsing, Schynol and Pesavento, Table I.
Plan paper_plan(const TrainOptions& options, const TrainingData& data);
/// The layer-by-layer schedule of Chen, Liu, Wang and Yin (2018).
Plan stagewise_plan(const TrainOptions& options, const TrainingData& data);

/// Shares a limit on steps among stages, in proportion to what each would like.
class StepBudget {
 public:
  StepBudget(size_t wanted_in_all, size_t limit)
      : ratio_(static_cast<double>(limit) / static_cast<double>(wanted_in_all)) {}

  size_t take(size_t wanted) {
    const size_t before = allowed();
    wanted_ += wanted;
    return allowed() - before;
  }

 private:
  size_t allowed() const {
    return static_cast<size_t>(std::llround(ratio_ * static_cast<double>(wanted_)));
  }

  double ratio_;
  size_t wanted_ = 0;
};

}  // namespace stela
