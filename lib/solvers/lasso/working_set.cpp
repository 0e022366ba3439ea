// The `lasso` method. Each iteration adds the columns that most violate their optimality condition
// to a working set, and solves the problem on that set: by coordinate descent while that is quick,
// else by an active-set method.

#include <algorithm>
#include <limits>

#include "solvers/lasso/active_set.hpp"
#include "solvers/lasso/steps.hpp"

namespace stela::lasso {
namespace {

/// A small λ is approached in stages, each this fraction of the largest correlation, which keeps
/// the iterates sparse. They are solved to the rough accuracy.
constexpr double kStage = 0.25;
constexpr double kRoughAccuracy = 0.1;
/// A column whose correlation is this near its penalty joins too, as it may soon be needed.
constexpr double kNearMiss = 0.95;
constexpr size_t kFewestNewcomers = 24;
/// On so few members, the exact solution costs next to nothing.
constexpr size_t kFewMembers = 32;

constexpr double kUnstarted = std::numeric_limits<double>::infinity();

class WorkingSet {
 public:
  explicit WorkingSet(const Problem& problem) : problem_(problem), sub_(problem) {}

  void reset() {
    forget_members();
    ill_conditioned_ = false;
    stage_ = kUnstarted;
  }

  void advance(Signal& signal) {
    const std::vector<size_t> nonzero = support(signal.x, problem_.group());
    // Some solution has no more nonzeros than there are equations, so such a start is no help.
    if (signal.steps == 0 && nonzero.size() > 2 * problem_.a.rows()) {
      signal.x.reset(signal.x.size());
      return update_residual(problem_, signal);
    }
    lower_stage(signal);
    if (sub_.size() > 2 * nonzero.size() + 3 * kFewestNewcomers) forget_members();
    admit(nonzero);
    const double excess =
        admit_violators(signal, std::max(kFewestNewcomers, nonzero.size() * 3 / 4));
    solve_members(signal, excess);
  }

  /// At a tiny λ, the solution for a larger one passes the certificate, though x is further off.
  bool has_reached_lambda(const Signal& signal) const {
    return signal.steps_taken > 0 && stage_ == signal.lambda;
  }

 private:
  void forget_members() {
    sub_.clear();
    descent_.clear();
    newton_.clear();
    is_member_.assign(problem_.a.cols(), false);
  }

  void lower_stage(const Signal& signal) {
    const Peak peak = weighted_peak(signal.correlation, problem_.inverse_weights, problem_.domain);
    if (signal.steps_taken == 0) stage_ = kUnstarted;
    stage_ = std::min(stage_, kStage * peak.value);
    if (stage_ < 1.5 * signal.lambda || signal.lambda == 0 || signal.gap <= signal.target_gap)
      stage_ = signal.lambda;
  }

  void admit(std::vector<size_t> coefficients) {
    std::erase_if(coefficients, [&](size_t j) { return is_member_[j]; });
    for (const size_t j : coefficients) is_member_[j] = true;
    sub_.extend(coefficients);
  }

  /// Returns the largest fraction by which a newcomer's correlation exceeds its penalty.
  double admit_violators(const Signal& signal, size_t most) {
    candidates_.clear();
    double excess = 0;
    const auto is_candidate = [&](size_t j) {
      const double force = pull(&signal.correlation[j], problem_.domain);
      return static_cast<char>(force > kNearMiss * stage_ * problem_.weights[j]) > is_member_[j];
    };
    for (const size_t j : coefficients_where(signal.x.size(), problem_.group(), is_candidate)) {
      const double force = pull(&signal.correlation[j], problem_.domain);
      const double penalty = stage_ * problem_.weights[j];
      if (problem_.a.norms()[j] == 0) continue;
      candidates_.emplace_back((penalty - force) / problem_.a.norms()[j], j);
      excess = std::max(excess, force / penalty - 1);
    }
    if (candidates_.size() > most) {
      std::ranges::nth_element(candidates_,
                               candidates_.begin() + static_cast<std::ptrdiff_t>(most));
      candidates_.resize(most);
    }
    std::vector<size_t> chosen(candidates_.size());
    for (size_t i = 0; i < chosen.size(); ++i) chosen[i] = candidates_[i].second;
    admit(std::move(chosen));
    return excess;
  }

  void solve_members(Signal& signal, double excess) {
    // A violation by the fraction ε of the penalty leaves a gap of about ε times the objective.
    // While columns are still joining, that accuracy would be wasted.
    const double needed = signal.target_gap / signal.objective / 2;
    const bool last_stage = stage_ == signal.lambda;
    const bool exact = last_stage && needed < 1e-3 && sub_.size() <= kFewMembers;
    const double accuracy =
        last_stage ? std::max(needed, std::min(excess, 1.0) / 50) : kRoughAccuracy;
    sub_.load(signal, stage_, exact ? 0 : accuracy);
    if (exact || ill_conditioned_) {
      newton_.solve(sub_);
    } else {
      newton_.clear();
      ill_conditioned_ = !descend();
    }
    sub_.store(signal);
  }

  /// False if it has not converged in about the time that a factorisation takes.
  bool descend() {
    // Columns overlap more as their number nears that of the rows, and over-relaxation pays more.
    const double crowding =
        static_cast<double>(sub_.columns.size()) / static_cast<double>(problem_.a.rows());
    const CoordinateDescent::Plan plan{.domain = problem_.domain,
                                       .most_sweeps = 20 + sub_.columns.size() / 10,
                                       .overshoot = 0.45 * std::min(crowding, 1.0)};
    return descent_.run(sub_.gram, sub_.coordinates, plan, sub_.correlation, sub_.x);
  }

  const Problem& problem_;
  Subproblem sub_;
  CoordinateDescent descent_;
  ActiveSet newton_;
  std::vector<char> is_member_;
  std::vector<std::pair<double, size_t>> candidates_;
  double stage_ = 0;
  bool ill_conditioned_ = false;
};

class WorkingSets final : public Steps {
 public:
  explicit WorkingSets(const Problem& problem) : problem_(problem) {}

  void reset(size_t count) override {
    while (sets_.size() < count) sets_.emplace_back(problem_);
    for (WorkingSet& set : sets_) set.reset();
  }

  void advance(std::span<Signal* const> signals) override {
    for (Signal* signal : signals) sets_[signal->slot].advance(*signal);
  }

  bool may_stop(const Signal& signal) const override {
    return sets_[signal.slot].has_reached_lambda(signal);
  }

 private:
  const Problem& problem_;
  std::vector<WorkingSet> sets_;
};

}  // namespace

std::unique_ptr<Steps> working_set_steps(const Problem& problem) {
  return std::make_unique<WorkingSets>(problem);
}

}  // namespace stela::lasso
