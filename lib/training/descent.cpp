#include "training/descent.hpp"

#include <numbers>

#include "training/evolution.hpp"
#include "training/mining.hpp"

namespace stela {
namespace {

// A validation this many times worse than the best means that the run has diverged.
constexpr double kDivergence = 10;
constexpr double kLowering = 0.31622776601683794;  // 1/√10
constexpr double kMostSlope = 1.5;                 // times the usual

class Descender {
 public:
  Descender(const Descent& descent, Session& session)
      : descent_(descent),
        session_(session),
        state_(session.state()),
        now_(state_.now),
        optimizer_{session.network(), descent.depth, session.data().start().amplitude,
                   descent.directions} {}

  void run() {
    if (now_.best.parameters.empty()) session_.validate(descent_.depth);

    while (now_.step < descent_.steps && now_.step - now_.improved_at < descent_.patience) {
      step();
      session_.tick(static_cast<double>(now_.step) / static_cast<double>(descent_.steps));
    }
    state_.current = deep_copy(now_.best.parameters);
  }

 private:
  void step() {
    const Rates rates = current_rates();
    Random random(session_.options().seed, Stream::search, state_.steps);
    const Sample batch = next_batch(random);
    Smoothing smoothing;
    Arrays gradient;
    double loss = 0;
    if (descent_.smoothing) {
      smoothing = descent_.smoothing(now_.step);
      smoothing.tau = session_.options().tau.value_or(smoothing.tau);
      Objective& objective = session_.at(state_.current, descent_.depth);
      loss = objective.differentiate(batch, smoothing);
      gradient = objective.gradient();
    } else {
      loss = estimate_gradient(session_, batch, random, gradient);
    }
    ++state_.steps;
    ++now_.step;
    if (std::isfinite(loss)) {
      move(rates, gradient, loss);
    } else {
      fall_back();
    }
    if (now_.step % descent_.validate_every == 0 || now_.step == descent_.steps) {
      react_to(session_.validate(descent_.depth, rates.numbers, smoothing.tau, loss));
    }
  }

  Sample next_batch(Random& random) {
    if (descent_.pool == 0) return session_.draw(descent_.batch);
    if (now_.step % descent_.pool_steps == 0) now_.priorities = {};
    if (!now_.priorities || !hard_examples_) {
      hard_examples_.emplace(session_, descent_.pool, now_.step / descent_.pool_steps,
                             descent_.depth);
    }
    return hard_examples_->draw(descent_.batch, random);
  }

  void move(const Rates& rates, const Arrays& gradient, double loss) {
    double scale = descent_.robust && descent_.smoothing ? 1 / loss : 1;
    const double slope = scale * optimizer_.relative_slope(gradient, state_.current);
    if (!std::isfinite(slope)) return;  // a line search that is nearly flat can overflow float32
    if (descent_.robust && slope > 0) {
      const double allowed =
          now_.usual_slope > 0 ? std::min(slope, kMostSlope * now_.usual_slope) : slope;
      now_.usual_slope = now_.usual_slope > 0 ? std::lerp(now_.usual_slope, allowed, 0.1) : allowed;
      scale *= allowed / slope;
    }
    optimizer_.apply({rates, ++now_.memory_steps, scale, std::sqrt(std::min(1.0, loss))}, gradient,
                     state_.current, now_.memory);
  }

  void react_to(double validation) {
    if (!std::isfinite(validation) || validation > kDivergence * now_.best.loss) {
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
  std::optional<HardExamples> hard_examples_;
};

}  // namespace

Stage descent_stage(Descent descent, const TrainOptions& options) {
  descent.batch = options.batch.value_or(descent.batch);
  const size_t likely_steps =
      descent.steps / 2 > descent.patience ? 2 * descent.patience : descent.steps;
  const double passes_per_step = descent.smoothing ? 4 : 8;
  const double cost = passes_per_step * static_cast<double>(likely_steps) *
                      static_cast<double>(descent.batch * descent.depth);
  return {descent.name, cost, [descent](Session& session) { Descender(descent, session).run(); }};
}

}  // namespace stela
