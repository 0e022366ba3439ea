#include "training/descent.hpp"

#include <numbers>

namespace stela {
namespace {

// A validation this many times worse than the best means that the run has diverged.
constexpr double kDivergence = 10;
constexpr double kLowering = 0.31622776601683794;  // 1/√10

class Descender {
 public:
  Descender(const Descent& descent, Session& session)
      : descent_(descent),
        session_(session),
        state_(session.state()),
        now_(state_.now),
        optimizer_(session.at(state_.current, descent.depth).bound(), session.data().amplitude()) {}

  void run() {
    if (now_.step == 0) session_.validate(descent_.depth);
    while (now_.step < descent_.steps && now_.step - now_.improved_at < descent_.patience) {
      step();
      session_.tick(static_cast<double>(now_.step) / static_cast<double>(descent_.steps));
    }
    state_.current = deep_copy(now_.best.parameters);
  }

 private:
  void step() {
    const Rates rates = current_rates();
    Smoothing smoothing = descent_.smoothing(now_.step);
    smoothing.tau = session_.options().tau.value_or(smoothing.tau);
    Objective& objective = session_.at(state_.current, descent_.depth);
    const double loss = objective.differentiate(session_.draw(descent_.batch), smoothing);
    ++state_.steps;
    ++now_.step;
    if (!std::isfinite(loss)) return fall_back();
    if (loss > 0) {
      const Optimizer::Step move{rates, ++now_.memory_steps, descent_.log_loss ? 1 / loss : 1,
                                 std::sqrt(std::min(1.0, loss))};
      optimizer_.apply(move, objective.gradient(), state_.current, now_.memory);
    }
    if (now_.step % descent_.validate_every != 0 && now_.step != descent_.steps) return;
    const double validation = session_.validate(descent_.depth, rates.numbers, smoothing.tau, loss);
    if (!(validation <= kDivergence * now_.best.loss) || !std::isfinite(validation)) {
      fall_back();
    } else if (now_.step - std::max(now_.improved_at, now_.lowered_at) >= descent_.plateau) {
      lower_rates();
    }
  }

  Rates current_rates() const {
    const double angle =
        std::numbers::pi * static_cast<double>(now_.step) / static_cast<double>(descent_.steps);
    const double factor = session_.options().rate * now_.rate_factor *
                          std::lerp(descent_.final_rate, 1.0, (1 + std::cos(angle)) / 2);
    Rates rates = descent_.rates;
    for (double* rate : {&rates.numbers, &rates.directions, &rates.entries}) *rate *= factor;
    return rates;
  }

  void lower_rates() {
    now_.rate_factor *= kLowering;
    now_.lowered_at = now_.step;
  }

  void fall_back() {
    state_.current = deep_copy(now_.best.parameters);
    now_.memory.clear();
    now_.memory_steps = 0;
    lower_rates();
  }

  const Descent& descent_;
  Session& session_;
  TrainingState& state_;
  TrainingState::Stage& now_;
  Optimizer optimizer_;
};

}  // namespace

Stage descent_stage(Descent descent, const TrainOptions& options) {
  descent.batch = options.batch.value_or(descent.batch);
  const size_t expected_steps =
      std::min(descent.steps, descent.patience == SIZE_MAX ? SIZE_MAX : 2 * descent.patience);
  // A pass with its gradient costs about three without.
  const double cost = 3.0 * static_cast<double>(expected_steps) *
                      static_cast<double>(descent.batch * descent.depth);
  return {descent.name, descent.steps, cost,
          [descent](Session& session) { Descender(descent, session).run(); }};
}

}  // namespace stela
