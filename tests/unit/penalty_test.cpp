#include "model/penalty.hpp"

#include "base/error.hpp"
#include "linalg/vectors.hpp"
#include "model/proximal.hpp"
#include "solver_support.hpp"

namespace stela::test {
namespace {

constexpr size_t kCols = 11;
constexpr Strength kStrength{.lambda = 0.7, .unit = 2};

struct Kind {
  std::string name;
  PenaltyOptions options;
  size_t group = 1;
};

/// A new penalty needs one line here.
std::vector<Kind> every_kind() {
  const Array weights = matrix_of(kCols, {1, 2, 0.5, 1, 3, 1, 1, 0.1, 2, 1, 1});
  const Array lower = matrix_of(kCols, {-1, 0, 0.1, -INFINITY, -2, -1, 0, 0, -0.1, -1, 0.2});
  const Array upper = matrix_of(kCols, {1, 0, 0.2, -0.5, INFINITY, 0, 1, 9, 0.1, 1, 0.3});
  return {{"l1", {.weights = weights}},
          {"non-negative", {.weights = weights, .nonneg = true}},
          {"complex", {.weights = weights}, 2},
          {"joint", {.weights = weights, .joint = 3}},
          {"joint, non-negative", {.nonneg = true, .joint = 3}},
          {"joint, complex", {.weights = weights, .joint = 2}, 2},
          {"box", {.weights = weights, .lower = lower, .upper = upper}},
          {"simplex", {.simplex = true}},
          {"capped simplex", {.upper = matrix_of(1, {0.2}), .simplex = true}}};
}

/// A random z, and its proximal step y. Then (z − y)/steps is a subgradient at y.
struct Draw {
  Draw(const Penalty& penalty, std::uint64_t seed)
      : steps(kCols * penalty.group()),
        z(random_array({steps.size(), penalty.width()}, seed).reals<double>()),
        y(z.view()),
        subgradient(z.view()) {
    for (size_t j = 0; j < steps.size(); ++j)
      steps[j] = 0.3 * static_cast<double>(1 + j / penalty.group() % 4);
    penalty.shrink(y, steps, kStrength);
    for (size_t col = 0; col < z.cols(); ++col) {
      for (size_t j = 0; j < z.rows(); ++j)
        subgradient(j, col) = (z(j, col) - y(j, col)) / steps[j];
    }
  }

  Vector<> steps;
  Matrix<double> z;
  Matrix<double> y;
  Matrix<double> subgradient;
};

bool is_allowed(const Penalty& penalty, View<const double> x) {
  double sum = 0;
  for (size_t k = 0; k < x.rows * x.cols; ++k) {
    const auto [lower, upper] = penalty.bounds(k % x.rows, kStrength.unit);
    const double value = x(k % x.rows, k / x.rows);
    if (!(value >= lower && value <= upper)) return false;
    sum += value;
  }
  return !penalty.sums_to_one() || std::abs(sum - kStrength.unit) < 1e-13;
}

TEST_CASE("every penalty's value, proximal step, dual norm and slack agree") {
  using V = Vectors<double>;
  for (const Kind& kind : every_kind()) {
    CAPTURE(kind.name);
    const auto penalty = make_penalty(kind.options, kCols, kind.group);
    for (std::uint64_t seed = 0; seed < 40; seed += 2) {
      Draw one(*penalty, seed);
      const Draw other(*penalty, seed + 1);
      CHECK(is_allowed(*penalty, one.y));
      Matrix<double> step(other.y.view());
      V::combine(1, flat(step), -1, flat(one.y), flat(step));
      const double rise =
          penalty->value(other.y, kStrength.lambda) - penalty->value(one.y, kStrength.lambda);
      CHECK(kStrength.lambda * penalty->norm_change(one.y, step) == doctest::Approx(rise));

      // A subgradient's tangent lies below the penalty, and the slack is how far, at the least.
      const double above_tangent = rise - V::dot(flat(one.subgradient), flat(step));
      CHECK(above_tangent > -1e-12);
      CHECK(penalty->dual_norm(one.subgradient, one.y, kStrength.unit) < kStrength.lambda + 1e-12);
      CHECK(std::abs(penalty->slack(one.subgradient, one.y, 1, kStrength)) < 1e-12);
      if (penalty->dual_norm(one.subgradient, other.y, kStrength.unit) < kStrength.lambda + 1e-12) {
        CHECK(penalty->slack(one.subgradient, other.y, 1, kStrength) ==
              doctest::Approx(above_tangent));
      }
      penalty->rest(one.y, kStrength.unit);
      CHECK(is_allowed(*penalty, one.y));
    }
  }
}

TEST_CASE("a penalty's value sums the weighted norms of the rows, and the ridge") {
  const auto penalty = make_penalty({.weights = matrix_of(2, {1, 2}),
                                     .ridge = 2,
                                     .ridge_weights = matrix_of(2, {1, 0}),
                                     .joint = 2},
                                    2, 1);
  const Matrix<double> x(matrix_of(2, {3, 5, 4, 12}).reals<double>());
  CHECK(penalty->value(x, 0.5) == doctest::Approx(0.5 * (5 + 2 * 13) + 25));
}

TEST_CASE("bounds that no x can meet are refused") {
  const Array third = matrix_of(1, {0.3});
  CHECK_THROWS_AS(make_penalty({.lower = third, .upper = times(0.5, third)}, 3, 1), UsageError);
  CHECK_THROWS_AS(make_penalty({.nonneg = true, .upper = times(-1, third)}, 3, 1), UsageError);
  CHECK_THROWS_AS(make_penalty({.upper = third, .simplex = true}, 3, 1), UsageError);
  CHECK_THROWS_AS(make_penalty({.lower = third, .simplex = true}, 4, 1), UsageError);
  CHECK_NOTHROW(make_penalty({.upper = matrix_of(1, {0.1}), .simplex = true}, 10, 1));
}

}  // namespace
}  // namespace stela::test
