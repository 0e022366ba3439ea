// What both Bayesian engines promise, and how `auto` chooses.

#include "bayes_support.hpp"
#include "operator_support.hpp"

namespace stela::test {
namespace {

/// Each engine, with a dictionary that suits it.
std::vector<std::pair<std::string, Array>> engines(bool complex = false) {
  return {{"vamp", make_dictionary({.rows = 60, .cols = 120, .complex = complex})},
          {"mcmc", correlated(40, 80, 0.7, complex)}};
}

size_t chosen(const Solution& solution, std::string_view method) {
  return std::ranges::count(solution.outcomes, method, &Outcome::method);
}

TEST_CASE("both engines give the same result in any unit of a column or of b") {
  for (const auto& [name, a] : engines()) {
    CAPTURE(name);
    const Examples data = examples(a, {.nonzeros = 5, .snr = 30}, 4);
    const auto unit = [](size_t col) {
      return std::ldexp(1, static_cast<int>(col % 9) * 130 - 520);
    };
    const Array x = solve_with(name, with_columns_scaled(a, unit), times(0x1p-40, data.b)).x;
    const Array back =
        with_columns_scaled(x.transposed(), [&](size_t j) { return unit(j) * 0x1p40; });
    CHECK(nmse_db(back.transposed(), solve_with(name, a, data.b).x) < -60);
  }
}

TEST_CASE("in both engines, one huge coefficient costs the others nothing") {
  auto cases = engines();
  cases.emplace_back("vamp", make_dictionary({.rows = 120, .cols = 60}));
  for (const auto& [name, a] : cases) {
    const Examples data = examples(a, {.nonzeros = 4, .snr = 40}, 10);
    for (const double huge : {3e3, 1e8}) {
      CAPTURE(name);
      CAPTURE(huge);
      const Array b = data.b.clone();
      for (size_t col = 0; col < b.cols(); ++col) {
        for (size_t row = 0; row < b.rows(); ++row)
          b.reals<double>()(row, col) += huge * a.reals<double>()(row, 0);
      }
      const Array x = solve_with(name, a, b).x;
      for (size_t col = 0; col < b.cols(); ++col) x.reals<double>()(0, col) -= huge;
      CHECK(nmse_db(x, data.x) < -40);
    }
  }
}

TEST_CASE("both engines find the noise, and probabilities that mean what they say") {
  for (const bool complex : {false, true}) {
    for (const auto& [name, a] : engines(complex)) {
      CAPTURE(name);
      const Examples data =
          examples(a, {.nonzeros = 5, .snr = 20, .amplitude = Amplitude::sign}, 20);
      const Array chances(Layout{a.cols(), 20});
      SolverOptions options;
      options.probability = true;
      const Solution solution = solve_batch(name, a, {data.b, {}, {}, {}, chances}, options);
      double noise = 0;
      double squared_error = 0;
      for (size_t i = 0; i < 20; ++i) {
        noise += solution.outcomes[i].noise / 20;
        for (size_t j = 0; j < a.cols(); ++j)
          squared_error +=
              std::norm(entry(chances, j, i) - (entry(data.x, j, i) != 0.0 ? 1.0 : 0.0));
      }
      CHECK(noise / std::sqrt(0.05 / static_cast<double>(a.rows())) ==
            doctest::Approx(1).epsilon(0.1));
      CHECK(squared_error / 20 < 0.5);
    }
  }
}

TEST_CASE("both engines keep x ≥ 0 on request, and gain by it") {
  for (const auto& [name, a] : engines()) {
    CAPTURE(name);
    const Examples data = examples(
        a, {.nonzeros = a.rows() * 2 / 5, .snr = 20, .amplitude = Amplitude::positive}, 30);
    SolverOptions options;
    options.nonneg = true;
    const Array x = solve_with(name, a, data.b, options).x;
    CHECK(*std::min_element(x.reals<double>().data, x.reals<double>().data + 30 * a.cols()) >= 0);
    CHECK(nmse_db(x, data.x) < nmse_db(solve_with(name, a, data.b).x, data.x) - 1);
  }
}

TEST_CASE("both engines find a crowded support that snapshots share, however many they are") {
  for (const bool complex : {false, true}) {
    for (const auto& [name, a] : engines(complex)) {
      for (const size_t joint : {8, 70}) {
        CAPTURE(name);
        CAPTURE(joint);
        SignalModel model{.nonzeros = a.rows() * 2 / 5, .snr = 25};
        model.joint = joint;
        SolverOptions options;
        options.joint = joint;
        if (!complex && joint == 8) {
          model.amplitude = Amplitude::positive;
          options.nonneg = true;
        }
        const Examples data = examples(a, model, joint);
        CHECK(nmse_db(solve_with(name, a, data.b, options).x, data.x) <
              true_support_db(a, data) + 1);
      }
    }
  }
}

TEST_CASE("auto takes VAMP where the probe passes, in any units and with any limit on iterations") {
  const auto check = [](const Array& a, const Array& b, std::string_view method,
                        SolverOptions options = {}) {
    CHECK(chosen(solve_with("auto", a, b, options), method) == b.cols());
  };
  const Array gaussian = make_dictionary({.rows = 80, .cols = 160});
  const Array b = examples(gaussian, {.nonzeros = 6, .snr = 25}, 10).b;
  check(gaussian, b, "vamp");
  check(with_columns_scaled(gaussian, [](size_t col) { return col % 2 == 0 ? 1e-170 : 1e160; }), b,
        "vamp");
  for (const size_t most : {2, 8}) {
    SolverOptions options;
    options.max_iterations = most;
    check(gaussian, b, "vamp", options);
  }
  for (const Array& a : {make_dictionary({.rows = 80, .cols = 160, .kind = "cosine"}),
                         correlated(80, 160, 0.9), make_dictionary({.rows = 20, .cols = 40})})
    check(a, examples(a, {.nonzeros = 3, .snr = 25}, 3).b, "mcmc");
}

TEST_CASE("auto solves a small square system exactly, unless b shows noise") {
  for (const bool complex : {false, true}) {
    for (const size_t size : {1, 2, 3, 8, 12, 40}) {
      CAPTURE(size);
      const Array a = random_array({size, size, complex}, size);
      const Examples data = examples(a, {.nonzeros = size}, 5);
      const Solution solution = solve_with("auto", a, data.b);
      CHECK(chosen(solution, "least-squares") == 5);
      CHECK(nmse_db(solution.x, data.x) < -200);
    }
  }
  for (const Array& a : {identity(20), correlated(20, 20, 0.9)}) {
    const Examples data = examples(a, {.nonzeros = 2, .snr = 30}, 10);
    CHECK(nmse_db(solve_with("auto", a, data.b).x, data.x) < -30);
  }
}

TEST_CASE("least squares on a few noisy rows does not call an irrelevant column certain") {
  const Array a = matrix_of(6, {1, 2, 3, 4, 5, 6, 1, -1, -1, 1, 1, -1});
  const Array b = matrix_of(6, {2.1, 3.9, 6.1, 7.9, 10, 12});
  const Array chances(Layout{2, 1});
  SolverOptions options;
  options.probability = true;
  CHECK(chosen(solve_batch("auto", a, {b, {}, {}, {}, chances}, options), "least-squares") == 1);
  CHECK(chances.reals<double>()(0, 0) > 0.99);
  CHECK(chances.reals<double>()(1, 0) < 0.5);
}

TEST_CASE("auto finds noiseless spikes under a blur that is singular in float64") {
  const Array a(Layout{60, 60});
  for (size_t row = 0; row < a.rows(); ++row) {
    for (size_t col = 0; col < a.cols(); ++col) {
      const double distance = static_cast<double>(row) - static_cast<double>(col);
      a.reals<double>()(row, col) = std::exp(-distance * distance / 32);
    }
  }
  const Examples data = examples(a, {.nonzeros = 4}, 24);
  CHECK(nmse_db(solve_with("auto", a, data.b).x, data.x) < -15);
}

TEST_CASE("in heavy noise the sampler does not take a crowded signal for noise") {
  const Array a = make_dictionary({.rows = 100, .cols = 200, .kind = "cosine"});
  const Examples data = examples(a, {.nonzeros = 12, .snr = 5, .amplitude = Amplitude::sign}, 30);
  CHECK(nmse_db(solve_with("mcmc", a, data.b).x, data.x) < -4);
}

TEST_CASE("auto fits a tiny wide system exactly") {
  const Array a = random_array({3, 5}, 1);
  const Array b = random_array({3, 4}, 2);
  const Array x = solve_with("auto", a, b).x;
  for (size_t signal = 0; signal < b.cols(); ++signal) {
    for (const std::complex<double> force : correlations(a, b, x, signal))
      CHECK(std::abs(force) < 1e-12);
  }
}

TEST_CASE("auto leaves a support that is too large to sample to the LASSO") {
  const Operator a = make_operator(random_sparse({3000, 30'000}, 8, 1));
  const Examples data =
      SignalSource(a, {.nonzeros = 150, .snr = 20}, 5, Stream::data).draw(0, 1, Precision::f64);
  const Array x(data.x.layout());
  const Array chances(data.x.layout());
  std::vector<Outcome> outcomes(1);
  SolverOptions options;
  options.probability = true;
  const Batch batch{data.b, {}, {}, {}, chances};
  make_solver("mcmc", a, options)->solve(batch, x, outcomes);
  CHECK(outcomes[0].status == Status::unconverged);
  CHECK(outcomes[0].cause.contains("too large"));
  make_solver("auto", a, options)->solve(batch, x, outcomes);
  CHECK(outcomes[0].method == "lasso");
  CHECK(nmse_db(x, data.x) < -14);
  CHECK(outcomes[0].noise / std::sqrt(0.01 * 150 * 8 / 3000) == doctest::Approx(1).epsilon(0.2));
  size_t mismatches = 0;
  for (size_t j = 0; j < a.cols(); ++j)
    mismatches += (entry(x, j, 0) != 0.0) != (entry(chances, j, 0) == 1.0);
  CHECK(mismatches == 0);
}

}  // namespace
}  // namespace stela::test
