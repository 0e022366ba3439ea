#pragma once

#include "training/search.hpp"

namespace stela {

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
