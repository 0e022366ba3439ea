// Coefficients that lie more than a bandwidth apart do not interact. So each iteration lays windows
// over the places that miss their optimality conditions, a bandwidth apart, and solves them all at
// once and exactly. What lies between them has its turn in the next.

#include <cmath>

#include "solvers/lasso/large_steps.hpp"
#include "solvers/lasso/newton.hpp"
#include "solvers/lasso/stages.hpp"

namespace stela::lasso {
namespace {

using Window = std::vector<size_t>;

/// The members of a window: enough that its ends matter little, and few enough to factorise fast.
constexpr size_t kFewestMembers = 64;
constexpr size_t kMostMembers = 1024;

class WindowSteps final : public StagedSteps {
 public:
  using StagedSteps::StagedSteps;

 private:
  void improve(Signal& signal, double stage) override {
    // As in a working set, a violation by the fraction ε leaves a gap of ε times the objective.
    const double accuracy =
        stage > signal.lambda ? kRoughAccuracy : signal.target_gap / signal.objective / 2;
    const double rounding = rounding_error(problem(), signal);
    const std::vector<size_t> members = likely_support(signal, stage);
    const std::vector<Window> windows =
        lay_out(members, violators(signal, members, stage, accuracy, rounding));
    parallel_blocks(windows.size(), 8, [&](size_t first, size_t count) {
      Subproblem sub(problem());
      Newton newton;
      for (const Window& window : std::span(windows).subspan(first, count)) {
        sub.clear();
        sub.extend(window);
        sub.load(signal, stage, accuracy / 4, rounding);
        newton.clear();
        newton.solve(sub);
        sub.write(signal);
      }
    });
  }

  /// For each member, whether a proximal step would move it by more than the accuracy and rounding
  /// allow. The one that it would move furthest always counts.
  std::vector<char> violators(const Signal& signal, std::span<const size_t> members, double stage,
                              double accuracy, double rounding) {
    const View<const double> next = proximal_point(signal, stage);
    std::vector<double> forces(members.size());
    for (size_t i = 0; i < members.size(); ++i) {
      for (size_t col = 0; col < next.cols; ++col) {
        for (size_t j = members[i]; j < members[i] + problem().group(); ++j) {
          forces[i] += std::pow((next(j, col) - signal.x(j, col)) / problem().steps[j], 2);
        }
      }
    }
    const double worst = forces.empty() ? 0 : std::ranges::max(forces);
    std::vector<char> violates(members.size());
    for (size_t i = 0; i < members.size(); ++i) {
      const double allowed = std::max(accuracy * stage * problem().penalty.weights()[members[i]],
                                      2 * rounding * problem().norms[members[i]]);
      violates[i] = static_cast<char>(forces[i] >= std::min(worst, allowed * allowed));
    }
    return violates;
  }

  /// It goes once round the signal, as a circular convolution does, from just before a violator.
  std::vector<Window> lay_out(std::span<const size_t> members,
                              std::span<const char> violates) const {
    const size_t count = members.size();
    const size_t length = problem().a.cols();
    const size_t band = problem().a.bandwidth() + problem().group();
    const size_t size = std::clamp(4 * band * count / length, kFewestMembers, kMostMembers);
    if (count <= size)
      return count == 0 ? std::vector<Window>()
                        : std::vector<Window>{{members.begin(), members.end()}};
    const auto place = [&](size_t i) { return members[i % count] + i / count * length; };
    const size_t margin = size / 4;
    const size_t start = count - margin + (std::ranges::find(violates, 1) - violates.begin());

    std::vector<Window> windows;
    for (size_t next = start, i = start; i < start + count; ++i) {
      if (i < next || violates[i % count] == 0) continue;
      Window window;
      size_t last_violator = i;
      for (next = std::max(next, i - margin);
           window.size() < size && next <= last_violator + margin &&
           place(next) + band <= place(start + count);
           ++next) {
        window.push_back(members[next % count]);
        if (violates[next % count] != 0) last_violator = std::max(last_violator, next);
      }
      if (window.empty()) break;
      for (const size_t end = place(next - 1) + band; place(next) < end;) ++next;
      windows.push_back(std::move(window));
    }
    return windows;
  }
};

/// Windows hold the intercept all but still, so they creep once the support can nearly stand in for
/// it. Products move both at once.
class WindowsThenProducts final : public Steps {
 public:
  explicit WindowsThenProducts(const Problem& problem)
      : windows_(problem), products_(product_steps(problem)) {}

  void reset(size_t count) override {
    windows_.reset(count);
    products_->reset(count);
  }
  void advance(std::span<Signal* const> signals) override {
    for (Signal* const& signal : signals)
      (signal->steps_taken < kPatience ? windows_ : *products_).advance({&signal, 1});
  }
  bool may_stop(const Signal& signal) const override {
    return signal.steps_taken <= kPatience ? windows_.may_stop(signal)
                                           : products_->may_stop(signal);
  }

 private:
  /// About twice the iterations that windows take without an intercept.
  static constexpr size_t kPatience = 40;

  WindowSteps windows_;
  std::unique_ptr<Steps> products_;
};

}  // namespace

bool is_banded(const Problem& problem) {
  return problem.a.bandwidth() <= std::min(4 * kMostMembers, problem.a.cols() / 4) &&
         !problem.penalty.sums_to_one();
}

std::unique_ptr<Steps> window_steps(const Problem& problem) {
  if (problem.a.is_centred()) return std::make_unique<WindowsThenProducts>(problem);
  return std::make_unique<WindowSteps>(problem);
}

}  // namespace stela::lasso
