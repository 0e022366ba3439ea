#pragma once

#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "base/array.hpp"
#include "linalg/vector.hpp"

namespace stela {

/// What the options of `stela solve` say about the penalty. An array holds one number, or one for
/// each column of A, or is absent.
struct PenaltyOptions {
  Array weights = {};
  bool nonneg = false;
  Array lower = {};
  Array upper = {};
  bool simplex = false;
  double ridge = 0;
  Array ridge_weights = {};
  size_t joint = 1;
};

/// How a penalty acts on one signal, which solvers scale to be of order one.
struct Strength {
  double lambda = 0;
  double unit = 1;  ///< the user's x = 1, in the signal's scale
};

struct Interval {
  double lower = -std::numeric_limits<double>::infinity();
  double upper = std::numeric_limits<double>::infinity();
};

/// λ·Σ wⱼ‖xⱼ‖ + ½·Σ ρⱼ‖xⱼ‖² on a convex set. The ridge is smooth, so solvers count it with the
/// misfit, and only value() includes it.
///
/// An x has a column for each of the signals that share a support, padded as in a Matrix. Indices
/// count reals, and xⱼ, the group, is one row of it, or two for complex data.
class Penalty {
 public:
  virtual ~Penalty() = default;

  /// Rows in a group: 1, or 2 for complex data.
  size_t group() const { return group_; }
  /// Columns in an x.
  size_t width() const { return options_.joint; }
  /// These three have an entry for each row, except that ridge() is empty if there is none.
  const Vector<>& weights() const { return weights_; }
  const Vector<>& inverse_weights() const { return inverse_weights_; }  ///< zero where w is
  const Vector<>& ridge() const { return ridge_; }
  /// The rows whose weight is zero.
  std::span<const size_t> unpenalised() const { return unpenalised_; }
  /// False if no real has a bound.
  bool is_bounded() const { return is_nonneg() || has_box(); }
  /// True if a bound may lie elsewhere than at zero.
  bool has_box() const { return !bounds_.empty(); }
  Interval bounds(size_t row, double unit) const {
    if (has_box()) return {unit * bounds_[row].lower, unit * bounds_[row].upper};
    return is_nonneg() ? Interval{.lower = 0} : Interval{};
  }
  bool sums_to_one() const { return options_.simplex; }

  /// The same penalty on the listed coefficients, for when the others stay at zero.
  std::unique_ptr<const Penalty> restricted(std::span<const size_t> cols) const;

  double value(View<const double> x, double lambda) const;
  /// Σ wⱼ‖xⱼ‖.
  virtual double norm(View<const double> x) const;
  /// norm(x + step) − norm(x), without the cancellation.
  virtual double norm_change(View<const double> x, View<const double> step) const;

  /// The proximal step: replaces x by the y of the set that minimises
  /// λ·norm(y) + Σ ‖yⱼ − xⱼ‖²/(2·stepsⱼ).
  virtual void shrink(View<double> x, std::span<const double> steps, Strength strength) const = 0;

  /// The least λ at which the correlation c draws no penalised group further from zero, if the
  /// bounds, seen from x, leave it the room.
  virtual double dual_norm(View<const double> c, View<const double> x, double unit) const = 0;

  /// The penalised groups' part of the duality gap, g(x) + g*(s·c) − s·c·x with g = λ·norm on the
  /// set, for an s that brings s·c within the dual norm.
  virtual double slack(View<const double> c, View<const double> x, double s,
                       Strength strength) const;

  /// Writes the sparsest point of the set, where solvers start.
  virtual void rest(View<double> x, double unit) const;

 protected:
  /// Throws if an array does not fit, or if no x meets the bounds.
  Penalty(const PenaltyOptions& options, size_t cols, size_t group);

  bool is_nonneg() const { return options_.nonneg || options_.simplex; }

 private:
  size_t group_;
  PenaltyOptions options_;
  Vector<> weights_;
  Vector<> inverse_weights_;
  Vector<> ridge_;
  std::vector<size_t> unpenalised_;
  std::vector<Interval> bounds_;
};

/// For `cols` coefficients of `group` reals each.
std::unique_ptr<const Penalty> make_penalty(const PenaltyOptions& options, size_t cols,
                                            size_t group);

}  // namespace stela
