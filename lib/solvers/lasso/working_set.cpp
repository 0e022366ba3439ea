// The `lasso` method. Each iteration adds the columns that most violate their optimality condition
// to a working set, and solves the problem on that set: by coordinate descent while that is quick,
// else by Newton's method.

#include <algorithm>
#include <cmath>

#include "linalg/vectors.hpp"
#include "solvers/lasso/coordinate_descent.hpp"
#include "solvers/lasso/large_steps.hpp"
#include "solvers/lasso/newton.hpp"
#include "solvers/lasso/stages.hpp"

namespace stela::lasso {
namespace {

constexpr size_t kFewestNewcomers = 24;
/// On so few members, the exact solution costs next to nothing.
constexpr size_t kFewMembers = 32;

class WorkingSet {
 public:
  explicit WorkingSet(const Problem& problem) : problem_(problem), sub_(problem) {}

  void reset() {
    forget_members();
    ill_conditioned_ = false;
    stages_ = {};
  }

  /// False, with no step taken, if the support is too large for its Gram matrix.
  bool advance(Signal& signal) {
    const std::vector<size_t> nonzero = free_support(problem_, signal);
    // Without a ridge, some solution has no more nonzeros than there are equations, so such a start
    // is no help.
    if (signal.steps == 0 && !problem_.has_ridge() &&
        nonzero.size() > 2 * problem_.a.rows() * problem_.width()) {
      problem_.penalty.rest(signal.x, signal.unit);
      update_residual(problem_, signal);
      return true;
    }
    if (problem_.outgrows_gram(nonzero.size() * problem_.group())) return false;
    stage_ = stages_.next(problem_, signal);
    if (sub_.size() > 2 * nonzero.size() + 3 * kFewestNewcomers) forget_members();
    admit(nonzero);
    const double excess =
        admit_violators(signal, std::max(kFewestNewcomers, nonzero.size() * 3 / 4));
    solve_members(signal, excess);
    return true;
  }

  bool may_stop(const Signal& signal) const { return stages_.has_reached_lambda(signal); }

 private:
  void forget_members() {
    sub_.clear();
    descent_.clear();
    newton_.clear();
    is_member_.assign(problem_.a.cols(), false);
  }

  void admit(std::vector<size_t> coefficients) {
    std::erase_if(coefficients, [&](size_t j) { return is_member_[j]; });
    for (const size_t j : coefficients) is_member_[j] = true;
    sub_.extend(coefficients);
  }

  /// The violators are those that a proximal step would move. Returns the largest fraction by which
  /// a newcomer's correlation exceeds its penalty.
  double admit_violators(const Signal& signal, size_t most) {
    // A lower λ would leave a coefficient at a bound that the true one draws it from.
    const double nearness = problem_.penalty.has_box() ? 1 : kNearMiss;
    moves_.reset(signal.x.rows(), signal.x.cols());
    proximal_step(problem_.penalty, problem_.steps, signal.x, signal.correlation,
                  {nearness * stage_, signal.unit}, moves_);
    Vectors<double>::combine(1, flat(moves_), -1, flat(signal.x), flat(moves_));
    const Vector<> lengths =
        sub_.is_scalar() ? Vector<>() : group_norms(moves_, domain_of(problem_.group(), false));
    candidates_.clear();
    double excess = 0;
    for (const size_t j : support(moves_, problem_.group())) {
      if (is_member_[j]) continue;
      const double gain =
          (sub_.is_scalar() ? std::abs(moves_(j, 0)) : lengths[j]) * problem_.norms[j];
      const double penalty = stage_ * problem_.penalty.weights()[j];
      candidates_.emplace_back(-gain, j);
      excess = std::max(excess, gain * problem_.norms[j] / penalty - (1 - nearness));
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
    if (exact || ill_conditioned_ || problem_.penalty.sums_to_one()) {
      newton_.solve(sub_);
    } else {
      newton_.clear();
      ill_conditioned_ = !descend();
    }
    sub_.store(signal);
  }

  /// False if it has not converged in about the time that Newton's method takes: one factorisation
  /// for single reals, and several for larger groups.
  bool descend() {
    // Columns overlap more as their number nears that of the rows, and over-relaxation pays more.
    const double crowding =
        static_cast<double>(sub_.columns.size()) / static_cast<double>(problem_.a.rows());
    const size_t reals = sub_.columns.size();
    const size_t rank = std::min(reals, problem_.a.rows());
    const size_t sweeps = 20 + (sub_.is_scalar() ? reals / 10 : rank * rank / 200);
    return descent_.run(sub_, sweeps, 0.45 * std::min(crowding, 1.0));
  }

  const Problem& problem_;
  Subproblem sub_;
  CoordinateDescent descent_;
  Newton newton_;
  Matrix<double> moves_;
  std::vector<char> is_member_;
  std::vector<std::pair<double, size_t>> candidates_;
  Stages stages_;
  double stage_ = 0;
  bool ill_conditioned_ = false;
};

/// A signal whose support outgrows its Gram matrix, as under a ridge, goes on with products.
class WorkingSets final : public Steps {
 public:
  explicit WorkingSets(const Problem& problem) : problem_(problem) {}

  void reset(size_t count) override {
    while (sets_.size() < count) sets_.emplace_back(problem_);
    for (WorkingSet& set : sets_) set.reset();
    has_outgrown_.assign(count, false);
    products_.reset();
  }

  void advance(std::span<Signal* const> signals) override {
    std::vector<Signal*> outgrown;
    for (Signal* signal : signals) {
      if (!has_outgrown_[signal->slot] && sets_[signal->slot].advance(*signal)) continue;
      has_outgrown_[signal->slot] = true;
      outgrown.push_back(signal);
    }
    if (outgrown.empty()) return;
    if (!products_) {
      products_ = product_steps(problem_);
      products_->reset(has_outgrown_.size());
    }
    products_->advance(outgrown);
  }

  bool may_stop(const Signal& signal) const override {
    return has_outgrown_[signal.slot] ? products_->may_stop(signal)
                                      : sets_[signal.slot].may_stop(signal);
  }

 private:
  const Problem& problem_;
  std::vector<WorkingSet> sets_;
  std::vector<bool> has_outgrown_;
  std::unique_ptr<Steps> products_;
};

}  // namespace

std::unique_ptr<Steps> lasso_steps(const Problem& problem) {
  if (problem.op != nullptr && problem.op->is_large()) {
    return is_banded(problem) ? window_steps(problem) : product_steps(problem);
  }
  return std::make_unique<WorkingSets>(problem);
}

}  // namespace stela::lasso
