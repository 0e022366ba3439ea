// EM-VAMP and the ladder that it learns.

#include <array>

#include "bayes_support.hpp"
#include "solvers/bayes/ladder.hpp"

namespace stela::test {
namespace {

struct Posterior {
  double mean = 0;
  double variance = 0;
  double nonzero = 0;
};

/// By quadrature, for one real under the prior of a Ladder that has the one rung.
Posterior integrate(double r, double noise, double top, double rate, bool nonneg) {
  const auto normal = [](double x, double variance) {
    return std::exp(-x * x / variance / 2) / std::sqrt(2 * std::numbers::pi * variance);
  };
  constexpr double kStep = 1e-3;
  std::array<double, 3> moments{};
  for (int i = nonneg ? 0 : -10'000; i < 10'000; ++i) {
    const double x = (i + 0.5) * kStep;
    const double mass = kStep * rate * (nonneg ? 2 : 1) * normal(x, top) * normal(r - x, noise);
    for (size_t power = 0; power < 3; ++power) moments[power] += mass * std::pow(x, power);
  }
  const double total = moments[0] + (1 - rate) * normal(r, noise);
  const double mean = moments[1] / total;
  return {mean, moments[2] / total - mean * mean, moments[0] / total};
}

TEST_CASE("the ladder gives the posterior mean, variance and probability of a direct integral") {
  for (const bool nonneg : {false, true}) {
    for (const double r : {-2.5, -0.3, 0.0, 0.9, 1.7, 4.0}) {
      const Posterior expected = integrate(r, 0.3, 2, 0.2, nonneg);
      on_every_simd_target([&] {
        bayes::Ladder ladder;
        ladder.start({.nonneg = nonneg}, 2, 0.3, 0.2);
        Matrix<float> given(1, 1);
        Matrix<float> mean(1, 1);
        Vector<float> nonzero(1);
        given(0, 0) = static_cast<float>(r);
        const bayes::Moments sums = ladder.denoise<float>(given, 0.3, mean, nonzero);
        CHECK(std::abs(mean(0, 0) - expected.mean) < 1e-3);
        CHECK(std::abs(sums.variance - expected.variance) < 1e-3);
        CHECK(std::abs(nonzero[0] - expected.nonzero) < 1e-3);
      });
    }
  }
}

TEST_CASE("VAMP comes close to least squares on the true support") {
  for (const bool complex : {false, true}) {
    const Array a = make_dictionary({.rows = 61, .cols = 123, .complex = complex});
    const Examples data = examples(a, {.nonzeros = 8, .snr = 35}, 30);
    const double bound = true_support_db(a, data);
    on_every_simd_target(
        [&] { CHECK(nmse_db(solve_with("vamp", a, data.b).x, data.x) < bound + 1.5); });
    const Examples clean = examples(a, {.nonzeros = 8}, 30);
    const Solution exact = solve_with("vamp", a, times(1e-30, clean.b));
    CHECK(exact.converged());
    CHECK(nmse_db(exact.x, times(1e-30, clean.x)) < -100);
    SolverOptions precise;
    precise.precision = Precision::f64;
    CHECK(nmse_db(solve_with("vamp", a, clean.b, precise).x, clean.x) < -200);
  }
}

TEST_CASE("VAMP does not fit the noise of a small dictionary, wide, square or tall") {
  for (const Array& a : {make_dictionary({.rows = 20, .cols = 40}), identity(30),
                         make_dictionary({.rows = 40, .cols = 20})}) {
    const Examples data = examples(a, {.nonzeros = 1, .snr = 5}, 200);
    CHECK(nmse_db(solve_with("vamp", a, data.b).x, data.x) < oracle_lasso_db(a, data) + 1);
  }
}

TEST_CASE("on coherent columns VAMP is unconverged, with finite entries and the cause") {
  const Array a = correlated(100, 200, 0.98);
  const Examples data = examples(a, {.nonzeros = 10, .snr = 20}, 20);
  SolverOptions options;
  options.iterations = 100;
  const Solution solution = solve_with("vamp", a, data.b, options);
  CHECK(std::isfinite(nmse_db(solution.x, data.x)));
  CHECK(solution.count(Status::unconverged) > 0);
  for (size_t i = 0; i < data.x.cols(); ++i) {
    if (solution.outcomes[i].status == Status::unconverged) {
      CHECK(solution.outcomes[i].cause.contains("coherent"));
    } else {
      CHECK(nmse_db(solution.x.columns(i, 1), data.x.columns(i, 1)) < 0);
    }
  }
}

}  // namespace
}  // namespace stela::test
