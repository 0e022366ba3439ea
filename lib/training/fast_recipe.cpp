
#include <format>

#include "training/descent.hpp"
#include "training/recipes.hpp"
#include "training/start.hpp"

namespace stela {
namespace {

/// Scales counts of signals. In a larger problem each signal costs more and is more typical.
class Effort {
 public:
  explicit Effort(const Dictionary& a)
      : factor_(std::clamp(
            std::pow(125000 / static_cast<double>(a.rows() * a.cols() * a.group() * a.group()),
                     0.7),
            0.1, 1.0)) {}

  /// In whole dozens, which the kernels multiply fastest.
  size_t operator()(double signals) const {
    return 12 * static_cast<size_t>(std::ceil(signals * factor_ / 12));
  }

 private:
  double factor_;
};

Rates relative(double rate) { return {.numbers = rate, .relative = true, .directions = rate}; }

/// For networks with a few constants: search, backpropagate, then polish the hard network.
void tune_constants(Plan& plan, const TrainOptions& options, const Effort& effort) {
  const size_t descent_steps = 200;
  const size_t polish_steps = 120;
  const size_t total = descent_steps + 2 * polish_steps;
  StepBudget budget(total, options.steps.value_or(total));
  plan.validation_size = effort(8192);
  plan.stages = opening_searches(options, plan.start, effort(576));

  Descent descent{.name = "descent",
                  .depth = options.layers,
                  .steps = budget.take(descent_steps),
                  .batch = effort(96),
                  .rates = relative(0.025),
                  .smoothing = {},
                  .final_rate = 0.1,
                  .robust = true,
                  .pool = effort(8192),
                  .validate_every = 60};
  descent.rates.constants = 0.15;  // their gradient misses most of the jumps
  descent.smoothing = [steps = static_cast<double>(descent.steps)](size_t step) {
    const double halvings = static_cast<double>(step) / steps;
    return Smoothing{.tau = 0.01 * std::exp2(-1.5 * halvings), .ramp = 0.1 * std::exp2(-halvings)};
  };
  plan.stages.push_back(descent_stage(descent, options));

  descent.name = "polish";
  descent.smoothing = {};
  descent.rates.constants = 0.5;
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
              if (parameter.role == Role::support || parameter.role == Role::trust) continue;
              for (size_t layer = depth; layer < session.layers(); ++layer) {
                if (!parameter.is_matrix()) {
                  const double decay = parameter.role == Role::threshold ? 0.8 : 1;
                  number(parameters, parameter, layer) =
                      decay * number(parameters, parameter, depth - 1);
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

/// For networks with a threshold in each layer: add the layers one by one, then tune them together
/// with the entries of any matrices set free.
void grow_layers(Plan& plan, const TrainOptions& options, const Effort& effort) {
  const Network& network = find_network(options.method);
  const size_t layer_steps = 80;
  const size_t joint_steps = 500;
  const size_t final_steps = 400;
  const size_t total = options.layers * layer_steps + 2 * joint_steps + final_steps;
  StepBudget budget(total, options.steps.value_or(total));
  plan.validation_size = effort(4096);

  const Smoothing smoothing{
      .tau = network.find(Role::trust) ? 0.004 : 0, .ramp = 0.2, .hard_forward = true};
  Descent descent{.name = {},
                  .depth = 0,
                  .steps = 0,
                  .batch = effort(96),
                  .rates = relative(0.05),
                  .smoothing = [=](size_t) { return smoothing; },
                  .final_rate = 0.2,
                  .robust = true};
  descent.rates.earlier_layers = 0.4;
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
  descent.pool = effort(8192);
  descent.pool_steps = 50;
  tune_together(joint_steps, 0.04);  // high, to leave the optimum that was best one layer at a time
  tune_together(joint_steps, 0.015);

  descent.batch = effort(192);
  tune_together(final_steps, 0.004);
}

}  // namespace

Plan fast_plan(const TrainOptions& options, const TrainingData& data) {
  Plan plan{starting_model(options, data, Start::analytic), data, 0, {}};
  const bool adaptive = find_network(options.method).find(Role::constant) != nullptr;
  (adaptive ? tune_constants : grow_layers)(plan, options, Effort(data.dictionary()));
  return plan;
}

}  // namespace stela
