#include "model/penalty.hpp"

#include <cmath>
#include <format>
#include <utility>

#include "base/error.hpp"
#include "linalg/vectors.hpp"
#include "model/proximal.hpp"

// Each penalty's own file defines the function that its line names. That returns null unless the
// options ask for it, and the first to answer is taken.
#define STELA_PENALTIES(ENTRY) \
  ENTRY(simplex_penalty)       \
  ENTRY(box_penalty)           \
  ENTRY(joint_penalty)         \
  ENTRY(l1_penalty)

namespace stela {
namespace {

/// An entry for each real. `name` is a plural.
Vector<> for_each_real(const Array& given, double absent, std::string_view name, size_t cols,
                       size_t group) {
  Vector<> values(cols * group);
  std::ranges::fill(values, absent);
  if (!given) return values;
  if (given.complex()) throw Error(std::format("the {} are complex; they must be real", name));
  const size_t count = given.rows() * given.cols();
  if (std::min(given.rows(), given.cols()) != 1 || (count != cols && count != 1)) {
    throw Error(std::format("the {} are {} but the dictionary has {} columns; give one for each",
                            name, given.layout().shape(), cols));
  }
  const Array plain = given.as(Precision::f64, false);
  for (size_t j = 0; j < values.size(); ++j) {
    values[j] = plain.reals<double>().data[j / group % count];
  }
  return values;
}

std::vector<Interval> checked_bounds(const PenaltyOptions& options, size_t cols) {
  if (!options.lower && !options.upper) return {};
  const Vector<> lower = for_each_real(options.lower, Interval().lower, "lower bounds", cols, 1);
  const Vector<> upper = for_each_real(options.upper, Interval().upper, "upper bounds", cols, 1);
  std::vector<Interval> bounds;
  for (size_t j = 0; j < cols; ++j) {
    const double least = options.nonneg || options.simplex ? std::max(lower[j], 0.0) : lower[j];
    if (!(least <= upper[j]) || least == INFINITY || upper[j] == -INFINITY) {
      throw UsageError(std::format(
          "no x meets the bounds: coefficient {} must be at least {} and at most {}; widen them",
          j + 1, least, upper[j]));
    }
    bounds.push_back({least, upper[j]});
  }
  return bounds;
}

}  // namespace

Penalty::Penalty(const PenaltyOptions& options, size_t cols, size_t group)
    : group_(group),
      options_(options),
      weights_(for_each_real(options.weights, 1, "weights", cols, group)),
      inverse_weights_(weights_.size()),
      bounds_(checked_bounds(options, cols)) {
  for (size_t j = 0; j < weights_.size(); ++j) {
    if (!(weights_[j] >= 0 && std::isfinite(weights_[j]))) {
      throw Error(
          std::format("weight {} is {}; each must be zero or more", j / group + 1, weights_[j]));
    }
    inverse_weights_[j] = weights_[j] > 0 ? 1 / weights_[j] : 0;
    if (weights_[j] == 0) unpenalised_.push_back(j);
  }
  if (options.ridge == 0) return;
  ridge_ = for_each_real(options.ridge_weights, 1, "ridge's weights", cols, group);
  for (double& factor : ridge_) factor *= options.ridge;
}

std::unique_ptr<const Penalty> Penalty::restricted(std::span<const size_t> cols) const {
  PenaltyOptions part = options_;
  for (Array* values : {&part.weights, &part.lower, &part.upper, &part.ridge_weights}) {
    if (values->rows() > 1) *values = values->transposed();
    if (values->cols() > 1) *values = values->pick(cols);
  }
  return make_penalty(part, cols.size(), group_);
}

double Penalty::value(View<const double> x, double lambda) const {
  double squares = 0;
  for (size_t col = 0; col < x.cols; ++col) {
    for (size_t j = 0; j < ridge_.size(); ++j) squares += ridge_[j] * x(j, col) * x(j, col);
  }
  return (lambda > 0 ? lambda * norm(x) : 0) + squares / 2;
}

double Penalty::norm(View<const double> x) const {
  return weighted_l1(x.column(0), weights_, group_);
}

double Penalty::norm_change(View<const double> x, View<const double> step) const {
  return weighted_l1_change(x.column(0), step.column(0), weights_, group_);
}

// The conjugate of a norm is zero within its dual ball.
double Penalty::slack(View<const double> c, View<const double> x, double s,
                      Strength strength) const {
  if (strength.lambda == 0) return 0;
  double work = Vectors<double>::dot(flat(x), flat(c));
  for (size_t col = 0; col < x.cols; ++col) {
    for (const size_t j : unpenalised_) work -= x(j, col) * c(j, col);
  }
  return std::abs(strength.lambda * norm(x) - s * work);
}

void Penalty::rest(View<double> x, double unit) const {
  std::ranges::fill(flat(x), 0);
  for (size_t j = 0; j < bounds_.size(); ++j) {
    x(j, 0) = unit * std::clamp(0.0, bounds_[j].lower, bounds_[j].upper);
  }
}

#define STELA_DECLARE(entry) std::unique_ptr<Penalty> entry(const PenaltyOptions&, size_t, size_t);
STELA_PENALTIES(STELA_DECLARE)

std::unique_ptr<const Penalty> make_penalty(const PenaltyOptions& options, size_t cols,
                                            size_t group) {
#define STELA_NAME(entry) entry,
  for (const auto make : {STELA_PENALTIES(STELA_NAME)}) {
    if (std::unique_ptr<Penalty> penalty = make(options, cols, group)) return penalty;
  }
  std::unreachable();
}

}  // namespace stela
