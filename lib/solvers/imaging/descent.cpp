#include "solvers/imaging/descent.hpp"

#include <cfloat>
#include <cmath>
#include <numbers>
#include <utility>

namespace stela::imaging {
namespace {

/// τ over the root mean square of the details. Most details of a photograph are smaller still, and
/// those of its edges are many times larger.
constexpr double kKnee = 0.25;
/// The details of a photograph grow with their level, so its penalty falls by this much at each.
constexpr double kLevelWeight = 1 / std::numbers::sqrt2;
/// More momentum would pile up the jitter of the shifts.
constexpr float kMomentum = 0.85F;
/// Steps in which the momentum forgets the held measurements, and then as many to average.
constexpr size_t kFinalSteps = 16;

/// Lowers each modulus by the slope of the penalty there.
template <size_t kGroup>
void shrink_row(std::span<float> row, float lambda, float inverse_knee) {
  for (size_t i = 0; i < row.size(); i += kGroup) {
    float square = FLT_MIN;
    for (size_t part = 0; part < kGroup; ++part) square += row[i + part] * row[i + part];
    const float excess = 1 - lambda / (std::sqrt(square) + square * inverse_knee);
    const float kept = (excess + std::abs(excess)) / 2;  // a maximum that vectorises
    for (size_t part = 0; part < kGroup; ++part) row[i + part] *= kept;
  }
}

}  // namespace

Descent::Descent(const Problem& problem, Grid grid, View<const float> b)
    : problem_(problem),
      grid_(grid),
      b_(b),
      bands_(problem.wavelets.bands(problem.cosines.has_value())),
      x_(problem.a.cols() * problem.a.group(), 1),
      ahead_(x_.rows(), 1),
      next_(x_.rows(), 1),
      residual_(b.rows, 1) {
  problem.a.adjoint<float>(b, next_);
  transform(Direction::forward);
  double squares = 0;
  for (const Band& band : bands_) {
    for (size_t row = 0; row < band.rows(); ++row) {
      for (const float detail : problem.wavelets.row(&next_(0, 0), band, row))
        squares += detail * detail;
    }
  }
  // b is of order one, so smaller details are rounding error.
  detail_size_ =
      std::max(std::sqrt(squares / static_cast<double>(problem.a.cols())), 1e-2 * FLT_EPSILON);
}

// A detail survives if |c|·(1 + |c|/τ) exceeds λ.
double Descent::large_lambda() const {
  constexpr double kSurvivor = 2;
  return detail_size_ * kSurvivor * (1 + kSurvivor / kKnee);
}

double Descent::advance(double lambda, size_t steps) {
  held_residuals_.assign(problem_.held.size(), 0);
  for (size_t i = 0; i < steps; ++i) step(lambda);
  double error = 0;
  for (const double sum : held_residuals_) error += sum * sum;
  return error / static_cast<double>(steps * steps);
}

void Descent::finish(double lambda, std::span<const float> start, std::span<double> x) {
  held_residuals_.clear();
  std::ranges::copy(start, &x_(0, 0));
  std::ranges::copy(start, &ahead_(0, 0));
  std::ranges::fill(x, 0);
  for (size_t i = 0; i < 2 * kFinalSteps; ++i) {
    step(lambda);
    if (i < kFinalSteps) continue;
    parallel_pass(x.size(), 1,
                  [x, latest = &x_(0, 0)](size_t j) { x[j] += double{latest[j]} / kFinalSteps; });
  }
}

void Descent::step(double lambda) {
  const Operator& a = problem_.a;
  a.apply<float>(ahead_, residual_, b_, -1);
  for (size_t i = 0; i < held_residuals_.size(); ++i) {
    held_residuals_[i] += std::exchange(residual_(problem_.held[i], 0), 0);
  }
  a.adjoint<float>(residual_, next_);
  float* const next = &next_(0, 0);
  float* const ahead = &ahead_(0, 0);
  parallel_pass(x_.rows(), 1, [=](size_t j) { next[j] = ahead[j] - next[j]; });

  Wavelets<float>::Shift shift{};
  if (grid_ == Grid::shifting) std::ranges::generate(shift, [&] { return random_.bits(); });
  transform(Direction::forward, shift);
  shrink(lambda);
  transform(Direction::backward, shift);

  const auto count = static_cast<float>(steps_++);
  parallel_pass(x_.rows(), 1,
                [=, last = &x_(0, 0), momentum = std::min(count / (count + 3), kMomentum)](
                    size_t j) { ahead[j] = next[j] + momentum * (next[j] - last[j]); });
  std::swap(x_, next_);
}

void Descent::transform(Direction direction, const Wavelets<float>::Shift& shift) {
  const bool forward = direction == Direction::forward;
  float* const next = &next_(0, 0);
  if (!problem_.cosines) {
    return forward ? problem_.wavelets.analyse(next, shift)
                   : problem_.wavelets.synthesise(next, shift);
  }
  const Scratch<float> before(next_.rows());
  std::copy_n(next, next_.rows(), before.begin());
  forward ? problem_.cosines->adjoint<float>(before.view(), next_)
          : problem_.cosines->apply<float>(before.view(), next_);
}

void Descent::shrink(double lambda) {
  const size_t group = problem_.a.group();
  const auto inverse_knee = static_cast<float>(1 / (kKnee * detail_size_));
  const auto shrink_by = [&](double weight, std::span<float> row) {
    (group == 1 ? shrink_row<1> : shrink_row<2>)(row, static_cast<float>(lambda * weight),
                                                 inverse_knee);
  };
  if (grid_ == Grid::fixed) {
    return parallel_blocks(x_.rows(), kPassBlock, [&](size_t first, size_t count) {
      shrink_by(1, next_.column(0).subspan(first, count));
    });
  }
  for (const Band& band : bands_) {
    const double weight = std::pow(kLevelWeight, band.level);
    parallel_pass(band.rows(), band.size[2] * group, [&](size_t row) {
      shrink_by(weight, problem_.wavelets.row(&next_(0, 0), band, row));
    });
  }
}

}  // namespace stela::imaging
