// Each iteration takes the coefficients that are nonzero or nearly so, and runs FISTA on them until
// its steps have shrunk enough. A part of A is better conditioned than the whole, so the step size
// follows the curvature that is met (Scheinberg, Goldfarb and Bai, 2014), and momentum that points
// uphill is dropped (O'Donoghue and Candès, 2015).

#include <cmath>

#include "linalg/vectors.hpp"
#include "solvers/lasso/large_steps.hpp"
#include "solvers/lasso/stages.hpp"

namespace stela::lasso {
namespace {

using V = Vectors<double>;

/// The problem on some coefficients, in steps that treat every column alike.
class Part {
 public:
  Part(const Problem& whole, const Signal& signal, std::span<const size_t> cols)
      : rows_(rows_of(cols, whole.group())),
        a_(whole.op->restricted(cols)),
        penalty_(whole.penalty.restricted(cols)),
        steps_(rows_.size()),
        inverse_steps_(rows_.size()),
        image_(signal.b.rows(), signal.b.cols()) {
    for (Matrix<double>* matrix :
         {&x_, &descent_, &ahead_, &descent_ahead_, &next_, &move_, &bend_}) {
      matrix->reset(rows_.size(), signal.x.cols());
    }
    for (size_t j = 0; j < rows_.size(); ++j) {
      steps_[j] = whole.steps[rows_[j]];
      inverse_steps_[j] = 1 / steps_[j];
      for (size_t col = 0; col < x_.cols(); ++col) {
        ahead_(j, col) = x_(j, col) = signal.x(rows_[j], col);
        descent_ahead_(j, col) = descent_(j, col) = signal.correlation(rows_[j], col);
      }
    }
  }

  /// Goes on until the steps are `reduction` times the first. `curvature` carries over.
  void solve(Strength strength, double reduction, double& curvature) {
    constexpr size_t kMostSteps = 200;
    double first = 0;
    for (size_t step = 0, run = 0; step < kMostSteps; ++step) {
      const double length = take_step(strength, curvature);
      if (step == 0) first = length;
      run = is_uphill() ? 0 : run + 1;
      extrapolate(static_cast<double>(run) / static_cast<double>(run + 3));
      if (length <= reduction * first) break;
    }
  }

  void write(Signal& signal) const {
    for (size_t col = 0; col < x_.cols(); ++col) {
      for (size_t j = 0; j < rows_.size(); ++j) signal.x(rows_[j], col) = x_(j, col);
    }
  }

 private:
  static std::vector<size_t> rows_of(std::span<const size_t> cols, size_t group) {
    std::vector<size_t> rows;
    for (const size_t col : cols) {
      for (size_t part = 0; part < group; ++part) rows.push_back(col * group + part);
    }
    return rows;
  }

  /// From the point ahead to the next one. Returns the size of the gradient that moved it.
  double take_step(Strength strength, double& curvature) {
    constexpr double kDaring = 0.97;
    constexpr double kCaution = 1.25;
    for (curvature *= kDaring;;) {
      V::combine(1 / curvature, flat(descent_ahead_), 0, flat(descent_ahead_), flat(next_));
      proximal_step(*penalty_, steps_, ahead_, next_, {strength.lambda / curvature, strength.unit},
                    next_);
      V::combine(1, flat(next_), -1, flat(ahead_), flat(move_));
      a_.apply<double>(move_, image_);
      a_.adjoint<double>(image_, bend_);
      const Vector<>& ridge = penalty_->ridge();
      for (size_t col = 0; col < x_.cols(); ++col) {
        for (size_t j = 0; j < ridge.size(); ++j) bend_(j, col) += ridge[j] * move_(j, col);
      }
      const double met = V::dot(flat(move_), flat(bend_));
      const double squares = weigh_move();
      if (!(met > curvature * squares)) return curvature * std::sqrt(squares);
      curvature = kCaution * met / squares;
    }
  }

  /// Turns the move into the gradient that it stands for, and returns their product.
  double weigh_move() {
    for (size_t col = 0; col < x_.cols(); ++col)
      V::multiply(move_.column(col), inverse_steps_, move_.column(col));
    return V::difference_dot(flat(ahead_), flat(next_), flat(move_));
  }

  bool is_uphill() const { return V::difference_dot(flat(x_), flat(next_), flat(move_)) < 0; }

  /// The descent is affine in x, so it follows with no product.
  void extrapolate(double momentum) {
    V::combine(1, flat(descent_ahead_), -1, flat(bend_), flat(bend_));
    V::interpolate(flat(next_), flat(x_), -momentum, flat(ahead_));
    V::interpolate(flat(bend_), flat(descent_), -momentum, flat(descent_ahead_));
    std::swap(x_, next_);
    std::swap(descent_, bend_);
  }

  std::vector<size_t> rows_;
  Operator a_;
  std::unique_ptr<const Penalty> penalty_;
  Vector<> steps_;
  Vector<> inverse_steps_;
  Matrix<double> image_;
  Matrix<double> x_, descent_;
  Matrix<double> ahead_, descent_ahead_;
  Matrix<double> next_, move_;
  Matrix<double> bend_;  // AᵀA·move, and then the descent at the next point
};

class ProductSteps final : public StagedSteps {
 public:
  using StagedSteps::StagedSteps;

  void reset(size_t count) override {
    StagedSteps::reset(count);
    curvatures_.assign(count, 1);
  }

 private:
  void improve(Signal& signal, double stage) override {
    // The gap falls as the steps do. While it is wide, the members will change anyway.
    constexpr double kLeast = 0.25;
    constexpr double kMost = 0.03;
    const double needed =
        std::max(signal.target_gap / signal.gap / 3, signal.gap / signal.objective);
    const double reduction =
        stage > signal.lambda || !(needed < kLeast) ? kLeast : std::max(needed, kMost);
    std::vector<size_t> members = likely_support(signal, stage);
    if (members.empty()) return;
    for (size_t& member : members) member /= problem().group();
    Part part(problem(), signal, members);
    part.solve({stage, signal.unit}, reduction, curvatures_[signal.slot]);
    part.write(signal);
  }

  std::vector<double> curvatures_;
};

}  // namespace

std::unique_ptr<Steps> product_steps(const Problem& problem) {
  return std::make_unique<ProductSteps>(problem);
}

}  // namespace stela::lasso
