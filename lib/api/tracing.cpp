#include "api/tracing.hpp"

#include <cmath>

namespace stela {
namespace {

/// A signal's λ is known only once it is solved, so its whole course is kept until then.
constexpr size_t kSignalsAtOnce = 192;

/// The steps of one signal, or of one group, whose penalty needs all its signals at once.
struct Course {
  std::vector<SignalScore> steps;
  Array gathered;
  size_t arrived = 0;
};

class TracedMethod final : public Method {
 public:
  TracedMethod(std::unique_ptr<Method> method, const PosedProblem& problem, bool intercept,
               Trace& trace)
      : method_(std::move(method)),
        problem_(problem),
        joint_(problem.penalty().joint),
        intercept_(intercept),
        trace_(trace) {}

  void solve(const Batch& batch, const Array& x_hat, std::span<Outcome> outcomes) const override {
    const size_t step = divide_up(kSignalsAtOnce, joint_) * joint_;
    for (size_t first = 0; first < outcomes.size(); first += step) {
      const size_t count = std::min(step, outcomes.size() - first);
      const auto part = [&](const Array& array) { return array.columns(first, count); };
      solve_part({part(batch.b), part(batch.truth), part(batch.start), {}, part(batch.probability)},
                 part(x_hat), outcomes.subspan(first, count));
    }
  }

 private:
  void solve_part(Batch batch, const Array& x_hat, std::span<Outcome> outcomes) const {
    std::vector<Course> courses(outcomes.size() / joint_);
    batch.observer = [&](size_t signal, size_t step, std::span<const double> x) {
      Course& course = courses[signal / joint_];
      if (!course.gathered) course.gathered = Array(Layout{x_hat.rows(), joint_, x_hat.complex()});
      std::ranges::copy(x, course.gathered.reals<double>().column(signal % joint_).begin());
      if (++course.arrived % joint_ != 0) return;
      course.steps.resize(step);
      course.steps.back() = score(batch, signal - signal % joint_, course.gathered);
    };
    method_->solve(batch, x_hat, outcomes);

    for (size_t leader = 0; leader < outcomes.size(); leader += joint_) {
      std::vector<SignalScore>& steps = courses[leader / joint_].steps;
      if (!steps.empty()) steps.pop_back();
      steps.push_back(score(batch, leader, x_hat.columns(leader, joint_)));
      const double lambda = std::isfinite(outcomes[leader].lambda) ? outcomes[leader].lambda : 0;
      std::vector<TracePoint> points;
      for (const SignalScore& step : steps) {
        points.push_back({step.estimate, step.measurement, step.objective(lambda)});
      }
      trace_.add(points);
    }
  }

  SignalScore score(const Batch& batch, size_t leader, const Array& x) const {
    Estimates group{.x_hat = x.as(x.precision(), batch.b.complex()),
                    .x = batch.truth.columns(leader, joint_),
                    .b = batch.b.columns(leader, joint_),
                    .dictionary = problem_.given(),
                    .penalty = problem_.penalty()};
    if (intercept_) group.intercept = intercepts(problem_.given(), group.b, group.x_hat);
    SignalScore total;
    for (const SignalScore& signal : score_signals(group, {})) total += signal;
    return total;
  }

  std::unique_ptr<Method> method_;
  const PosedProblem& problem_;
  size_t joint_;
  bool intercept_;
  Trace& trace_;
};

}  // namespace

std::unique_ptr<Method> traced(std::unique_ptr<Method> method, const PosedProblem& problem,
                               bool intercept, Trace& trace) {
  return std::make_unique<TracedMethod>(std::move(method), problem, intercept, trace);
}

}  // namespace stela
