#include <format>

#include "training/descent.hpp"
#include "training/recipes.hpp"

namespace stela {
namespace {

Rates relative(double rate) {
  return {.numbers = rate, .own = &Parameter::rate, .relative = true, .directions = rate};
}

/// Search, backpropagate, then polish the hard network.
void tune_constants(Plan& plan, const TrainOptions& options) {
  const size_t descent_steps = 200;
  const size_t polish_steps = 120;
  const size_t total = descent_steps + 2 * polish_steps;
  StepBudget budget(total, options.steps.value_or(total));
  plan.validation_size = plan.data.effort(8192);
  plan.stages = opening_searches(plan.start, plan.data.effort(576));

  Descent descent{.name = "descent",
                  .depth = options.layers,
                  .steps = budget.take(descent_steps),
                  .batch = plan.data.effort(96),
                  .rates = relative(0.025),
                  .smoothing = {},
                  .final_rate = 0.1,
                  .robust = true,
                  .pool = plan.data.effort(8192),
                  .validate_every = 60};
  descent.smoothing = [steps = static_cast<double>(descent.steps)](size_t step) {
    const double halvings = static_cast<double>(step) / steps;
    return Smoothing{.tau = 0.01 * std::exp2(-1.5 * halvings), .ramp = 0.1 * std::exp2(-halvings)};
  };
  plan.stages.push_back(descent_stage(descent, options));

  descent.name = "polish";
  descent.smoothing = {};
  descent.rates.own = &Parameter::polish_rate;
  for (const double rate : {0.02, 0.01}) {
    descent.steps = budget.take(polish_steps);
    descent.rates.numbers = rate;
    plan.stages.push_back(descent_stage(descent, options));
  }
}

/// Starts the layers from `depth` on as copies of the one before, so that the whole model is
/// usable.
Stage extension_stage(size_t depth) {
  return {"extend", 0, [depth](Session& session) {
            Arrays& parameters = session.state().current;
            for (const Parameter& parameter : session.network().parameters) {
              if (!parameter.growth) continue;
              for (size_t layer = depth; layer < session.layers(); ++layer) {
                if (!parameter.is_matrix()) {
                  const std::span<double> list = numbers(parameters, parameter);
                  list[layer] = *parameter.growth * list[depth - 1];
                } else if (const std::string name = array_name(parameters, parameter, layer);
                           name != parameter.name) {
                  parameters[name] =
                      parameters[array_name(parameters, parameter, depth - 1)].clone();
                }
              }
            }
            session.validate(session.layers());
          }};
}

/// Add the layers one by one, then tune them together
/// with the entries of any matrices set free.
void grow_layers(Plan& plan, const TrainOptions& options) {
  const Network& network = find_network(options.method);
  const size_t layer_steps = 80;
  const size_t joint_steps = 500;
  const size_t final_steps = 400;
  const size_t total = options.layers * layer_steps + 2 * joint_steps + final_steps;
  StepBudget budget(total, options.steps.value_or(total));
  plan.validation_size = plan.data.effort(4096);

  const Smoothing smoothing{
      .tau = network.annealing ? 0.004 : 0, .ramp = 0.2, .hard_forward = true};
  Descent descent{.name = {},
                  .depth = 0,
                  .steps = 0,
                  .batch = plan.data.effort(96),
                  .rates = relative(0.05),
                  .smoothing = [=](size_t) { return smoothing; },
                  .final_rate = 0.2,
                  .robust = true};
  descent.rates.earlier_layers = 0.4;
  if (network.directions)
    descent.directions = network.directions(start_of(options, plan.data, false));
  for (Direction& direction : descent.directions) {
    for (auto& [name, along] : direction.along) along = along.as(Precision::f32, false);
  }
  for (size_t depth = 1; depth <= options.layers; ++depth) {
    descent.name = std::format("layer {}", depth);
    descent.depth = depth;
    descent.steps = budget.take(layer_steps);
    plan.stages.push_back(descent_stage(descent, options));
    if (depth < options.layers) plan.stages.push_back(extension_stage(depth));
  }

  const auto tune_together = [&](size_t steps, double rate) {
    descent.name = "all layers";
    descent.steps = budget.take(steps);
    descent.rates = relative(rate);
    descent.rates.entries = 1e-4 / std::sqrt(static_cast<double>(plan.start.rows));
    descent.final_rate = 0.05;
    plan.stages.push_back(descent_stage(descent, options));
  };
  descent.pool = plan.data.effort(8192);
  descent.pool_steps = 50;
  tune_together(joint_steps, 0.04);  // high, to leave the optimum that was best one layer at a time
  tune_together(joint_steps, 0.015);

  descent.batch = plan.data.effort(192);
  tune_together(final_steps, 0.004);
}

/// Goes on from these parameters, or without any from the best so far.
Stage restart_stage(const Arrays& parameters = {}) {
  return {"restart", 0, [parameters](Session& session) {
            TrainingState& state = session.state();
            state.current = deep_copy(parameters.empty() ? state.best.parameters : parameters);
          }};
}

/// A short descent from each choice, and a long one from the best of them.
void descend(Plan& plan, const TrainOptions& options) {
  const std::vector<Choice> choices = choices_of(plan.start);
  const size_t trial_steps = 100;
  // A number that belongs to one coefficient is seen by few signals, and so takes longer.
  const bool many = std::ranges::any_of(
      learned_numbers(plan.start.parameters, find_network(options.method)),
      [](const Parameter* one) { return one->extent == Extent::per_coefficient; });
  const size_t final_steps = 40 * options.layers + (many ? 1000 : 0);
  const size_t total = choices.size() * trial_steps + final_steps;
  StepBudget budget(total, options.steps.value_or(total));
  plan.validation_size = plan.data.effort(2048);

  Descent descent{.name = {},
                  .depth = options.layers,
                  .steps = 0,
                  .batch = plan.data.effort(48),
                  .rates = relative(0.04),
                  .smoothing = [](size_t) { return Smoothing{}; },
                  .final_rate = 0.05,
                  .robust = true,
                  .validate_every = 200};
  for (const Choice& choice : choices) {
    descent.name = "trial" + choice.label;
    descent.steps = budget.take(trial_steps);
    plan.stages.push_back(restart_stage(choice.parameters));
    plan.stages.push_back(descent_stage(descent, options));
  }
  descent.name = "descent";
  descent.steps = budget.take(final_steps);
  descent.batch = plan.data.effort(96);
  descent.rates = relative(0.03);
  descent.final_rate = 0.01;
  descent.pool = plan.data.effort(4096);
  descent.pool_steps = 100;
  plan.stages.push_back(restart_stage());
  plan.stages.push_back(descent_stage(descent, options));
}

}  // namespace

Plan fast_plan(const TrainOptions& options, const TrainingData& data) {
  Plan plan{starting_model(options, data, false), data, 0, {}};
  switch (find_network(options.method).schedule) {
    case Schedule::search:
      tune_constants(plan, options);
      break;
    case Schedule::grow:
      grow_layers(plan, options);
      break;
    case Schedule::descend:
      descend(plan, options);
  }
  return plan;
}

}  // namespace stela
