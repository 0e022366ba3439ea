// EM-VAMP with its parts, and `auto`, which builds on it.

#include "solvers/bayes/vamp.hpp"

#include <array>
#include <numbers>

#include "metrics/least_squares.hpp"
#include "solver_support.hpp"
#include "solvers/bayes/basis_pursuit.hpp"
#include "solvers/bayes/noise_check.hpp"
#include "solvers/bayes/posterior.hpp"

namespace stela::test {
namespace {

double true_support_db(const Array& a, const Examples& data) {
  const Array x = data.x.clone();
  for (size_t i = 0; i < x.cols(); ++i) {
    refit_on_support(Dictionary(a), data.b.reals<double>().column(i), x.reals<double>().column(i));
  }
  return nmse_db(x, data.x);
}

/// The signals whose error is above a tenth of their energy.
size_t count_lost(const Array& x_hat, const Array& x) {
  size_t lost = 0;
  for (size_t i = 0; i < x.cols(); ++i) lost += nmse_db(x_hat.columns(i, 1), x.columns(i, 1)) > -10;
  return lost;
}

SignalModel signals_in(Domain domain, size_t nonzeros, double snr) {
  return {.nonzeros = nonzeros,
          .snr = snr,
          .amplitude = domain == Domain::nonnegative ? Amplitude::positive : Amplitude::gaussian};
}

constexpr std::array kDomains{Domain::real, Domain::nonnegative, Domain::complex};

// Tweedie's formula: the posterior mean is r + noise·∇log p(r).
TEST_CASE("the marginal density sums to one, and its slope gives the posterior mean") {
  constexpr double kNoise = 0.3;
  constexpr double kStep = 0.1;
  for (const Domain domain : kDomains) {
    const SpikeAndSlab prior{0.2, 2, domain};
    Vector<> r(2);
    const auto log_density = [&](double first, double second) {
      r.assign(std::array{first, second});
      return log_marginal<double>(r, kNoise, prior);
    };
    double total = 0;
    for (int i = -100; i <= 100; ++i) {
      for (int j = -100; j <= 100; ++j) total += std::exp(log_density(i * kStep, j * kStep));
    }
    CHECK(total * kStep * kStep == doctest::Approx(2 * std::numbers::pi));

    const double slope = (log_density(1.1 + 1e-5, -0.4) - log_density(1.1 - 1e-5, -0.4)) / 2e-5;
    Vector<> mean(2);
    r[0] = 1.1;
    denoise<double>(r, kNoise, prior, mean);
    CHECK(mean[0] == doctest::Approx(1.1 + kNoise * slope));
  }
}

TEST_CASE("basis pursuit recovers the listed signals from noiseless measurements") {
  for (const Domain domain : kDomains) {
    const Dictionary a(
        make_dictionary({.rows = 21, .cols = 40, .complex = domain == Domain::complex}));
    const Examples data = examples(a.array(), signals_in(domain, 3, INFINITY), 5);
    const PackedSvd<double> spectrum(a.svd(), 40 * a.group(), domain);
    Matrix<double> y(spectrum.s.size(), 5);
    PackedMatrix<double>(a.svd().u.view(), Transpose::yes)
        .multiply(Matrix<double>(data.b.reals<double>()), y);
    on_every_simd_target([&] {
      const std::array<size_t, 2> listed{4, 1};
      BasisPursuit<double> pursuit;
      pursuit.start(spectrum, y, listed);
      pursuit.advance(500);
      Vector<> x(spectrum.cols);
      for (size_t place = 0; place < listed.size(); ++place) {
        pursuit.estimate(place, x);
        // The ridge leaves a relative error of about 1e-5.
        CHECK(squared_error<double, double>(x, data.x.reals<double>().column(listed[place])).error <
              1e-8);
      }
    });
  }
}

TEST_CASE("on a small dictionary, VAMP's further tries recover what its first loses") {
  for (const Domain domain : kDomains) {
    const Array a = make_dictionary({.rows = 20, .cols = 40, .complex = domain == Domain::complex});
    const Examples data = examples(a, signals_in(domain, domain == Domain::real ? 6 : 9, 45), 500);
    SolverOptions options;
    options.nonneg = domain == Domain::nonnegative;
    const Array once(data.x.layout());
    std::vector<Outcome> outcomes(once.cols());
    make_one_try_vamp(Dictionary(a), options)->solve({data.b, {}, {}, {}}, once, outcomes);
    const size_t lost = count_lost(solve_with("vamp", a, data.b, options).x, data.x);
    CHECK(2 * lost < count_lost(once, data.x));
    options.lambda_ratio = {1e-3};
    CHECK(lost <= count_lost(solve_with("lasso", a, data.b, options).x, data.x));
  }
}

TEST_CASE("VAMP does not fit the noise of a small dictionary, wide, square or tall") {
  for (const Array& a : {make_dictionary({.rows = 20, .cols = 40}), identity(30),
                         make_dictionary({.rows = 40, .cols = 20})}) {
    const Examples data = examples(a, {.nonzeros = 1, .snr = 5}, 200);
    CHECK(nmse_db(solve_with("vamp", a, data.b).x, data.x) < oracle_lasso_db(a, data) + 1);
  }
}

TEST_CASE("only a sparse x that fits far better shows the noise to be lower") {
  const Array a = make_dictionary({.rows = 40, .cols = 80});
  const Examples data = examples(a, {.nonzeros = 8, .snr = 40}, 1);
  const auto noise = [&](const Array& estimate, const Array& witness) {
    return lower_noise(Dictionary(a), data.b.reals<double>().column(0),
                       estimate.reals<double>().column(0), witness.reals<double>().column(0));
  };
  const Array poor = times(0.5, data.x);
  // 40 dB below the mean square of a measurement, 8/40.
  CHECK(noise(poor, data.x).value_or(0) / std::sqrt(2e-5) == doctest::Approx(1).epsilon(0.3));
  CHECK_FALSE(noise(times(0.995, data.x), data.x));
  CHECK_FALSE(noise(data.x, poor));
  CHECK_FALSE(noise(poor, solve_with("lasso", a, data.b, at_lambda(1e-7)).x));  // fits, but densely
}

TEST_CASE("VAMP comes close to least squares on the true support") {
  for (const bool complex : {false, true}) {
    const Array a = make_dictionary({.rows = 61, .cols = 123, .complex = complex});
    const Examples data = examples(a, {.nonzeros = 8, .snr = 35}, 30);
    const double bound = true_support_db(a, data);
    on_every_simd_target(
        [&] { CHECK(nmse_db(solve_with("vamp", a, data.b).x, data.x) < bound + 1.5); });
    const Examples clean = examples(a, {.nonzeros = 8}, 30);
    CHECK(nmse_db(solve_with("vamp", a, times(1e-30, clean.b)).x, times(1e-30, clean.x)) < -100);
    SolverOptions precise;
    precise.precision = Precision::f64;
    CHECK(nmse_db(solve_with("vamp", a, clean.b, precise).x, clean.x) < -200);
  }
}

TEST_CASE("auto takes VAMP where it beats the LASSO, and only there") {
  const Array gaussian = make_dictionary({.rows = 50, .cols = 100});
  const auto check = [](const Array& a, std::string_view expected, double margin) {
    const Examples data = examples(a, {.nonzeros = 5, .snr = 25}, 40);
    const Solution solution = solve_with("auto", a, data.b);
    CHECK(std::ranges::count(solution.outcomes, expected, &Outcome::method) >= 38);
    CHECK(solution.count(Status::unconverged) == 0);
    CHECK(nmse_db(solution.x, data.x) < oracle_lasso_db(a, data) + margin);
  };
  check(gaussian, "vamp", -4);
  check(make_dictionary({.rows = 50, .cols = 100, .kind = "cosine"}), "lasso", 1);
  check(with_columns_scaled(gaussian, [](size_t col) { return col % 2 == 0 ? 1 : 30; }), "lasso",
        2.5);
}

TEST_CASE("auto lowers λ where cross-validation takes signal for noise, and shows that run") {
  const Array a = make_dictionary({.rows = 64, .cols = 128});
  const View<double> columns = a.reals<double>();
  for (size_t col = 1; col < columns.cols; ++col) {  // neighbours correlate by 0.9
    for (size_t row = 0; row < columns.rows; ++row)
      columns(row, col) = 0.9 * columns(row, col - 1) + 0.436 * columns(row, col);
  }
  const Examples data = examples(a, {.nonzeros = 19, .snr = 60, .amplitude = Amplitude::sign}, 100);
  const Array seen = Array::zeros(data.x.layout());
  const Observer observer = [&](size_t signal, size_t, std::span<const double> x) {
    std::ranges::copy(x, seen.reals<double>().column(signal).begin());
  };
  const Solution solution = solve_batch("auto", a, {data.b, {}, {}, observer}, {});
  const Solution plain = solve_with("lasso", a, data.b);
  CHECK(solution.converged());
  CHECK(max_difference(seen, solution.x) == 0);
  CHECK(count_lost(solution.x, data.x) < count_lost(plain.x, data.x));
  for (size_t i = 0; i < data.x.cols(); ++i) {
    CHECK(solution.outcomes[i].method == "lasso");
    CHECK(solution.outcomes[i].lambda <= plain.outcomes[i].lambda);
  }
}

TEST_CASE("auto keeps x ≥ 0 on request, and gains by it") {
  const Array a = make_dictionary({.rows = 50, .cols = 100});
  const Examples data =
      examples(a, {.nonzeros = 18, .snr = 20, .amplitude = Amplitude::positive}, 1000);
  SolverOptions options;
  options.nonneg = true;
  const Array x = solve_with("auto", a, data.b, options).x;
  CHECK(*std::min_element(x.reals<double>().data, x.reals<double>().data + 100'000) >= 0);
  CHECK(nmse_db(x, data.x) < nmse_db(solve_with("auto", a, data.b).x, data.x) - 1);
}

}  // namespace
}  // namespace stela::test
