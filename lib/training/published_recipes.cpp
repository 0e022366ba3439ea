#include <format>

#include "training/descent.hpp"
#include "training/recipes.hpp"

namespace stela {
namespace {

constexpr size_t kBatch = 64;
constexpr size_t kValidationSize = 1024;
constexpr size_t kSearchSize = 192;

Rates plain(double rate) { return {.numbers = rate, .entries = rate}; }

/// τ = max(τ₀·exp(−ct), τmin) for networks that learn what to trust, else the hard selection.
std::function<Smoothing(size_t)> annealing(const Network& network, size_t steps_before = 0) {
  return [&network, steps_before](size_t step) {
    if (!network.annealing) return Smoothing{};
    return Smoothing{
        .tau = std::max(
            0.1 * std::exp(-*network.annealing * static_cast<double>(steps_before + step)), 5e-5)};
  };
}

Plan opening(const TrainOptions& options, const TrainingData& data) {
  Plan plan{starting_model(options, data, true), data, kValidationSize, {}};
  plan.stages = opening_searches(plan.start, kSearchSize);
  return plan;
}

}  // namespace

Plan paper_plan(const TrainOptions& options, const TrainingData& data) {
  Plan plan = opening(options, data.fixed(4096));
  plan.stages.push_back(descent_stage({.name = "end to end",
                                       .depth = options.layers,
                                       .steps = options.steps.value_or(200000),
                                       .batch = kBatch,
                                       .rates = plain(5e-4),
                                       .smoothing = annealing(find_network(options.method)),
                                       .plateau = 1000,
                                       .patience = 10000},
                                      options));
  return plan;
}

Plan stagewise_plan(const TrainOptions& options, const TrainingData& data) {
  struct Phase {
    const char* name;
    size_t steps;
    double rate;
    double earlier_layers;
  };
  constexpr Phase phases[] = {{"new", 400, 5e-4, 0}, {"all", 400, 1e-4, 1}, {"fine", 200, 1e-5, 1}};
  const size_t total = options.layers * (phases[0].steps + phases[1].steps + phases[2].steps);
  StepBudget budget(total, options.steps.value_or(total));

  Plan plan = opening(options, data);
  size_t steps_before = 0;
  for (size_t depth = 1; depth <= options.layers; ++depth) {
    for (const Phase& phase : phases) {
      Descent descent{.name = std::format("layer {} {}", depth, phase.name),
                      .depth = depth,
                      .steps = budget.take(phase.steps),
                      .batch = kBatch,
                      .rates = plain(phase.rate),
                      .smoothing = annealing(find_network(options.method), steps_before)};
      descent.rates.earlier_layers = phase.earlier_layers;
      steps_before += descent.steps;
      plan.stages.push_back(descent_stage(descent, options));
    }
    // So that a checkpoint holds what has been learned so far.
    plan.stages.push_back(
        {"validate", 0, [](Session& session) { session.validate(session.layers()); }});
  }
  return plan;
}

}  // namespace stela
