#include "base/error.hpp"
#include "solver_support.hpp"

namespace stela::test {
namespace {

std::vector<size_t> nonzero_rows(const Array& x, size_t col) {
  std::vector<size_t> rows;
  for (size_t j = 0; j < x.rows(); ++j) {
    if (entry(x, j, col) != 0.0) rows.push_back(j);
  }
  return rows;
}

TEST_CASE("OMP stops at the noise, however large one coefficient is") {
  const Array a = make_dictionary({.rows = 48, .cols = 96});
  const Array noise = random_array({48, 1}, 1);
  for (const double large : {1e8, 1e11}) {
    const Array b = Array::zeros({48, 1});
    for (size_t i = 0; i < 48; ++i) {
      const View<double> rows = a.reals<double>();
      b.reals<double>()(i, 0) = large * rows(i, 0) + rows(i, 1) + rows(i, 2) + rows(i, 3) +
                                1e-3 * noise.reals<double>()(i, 0);
    }
    SolverOptions options;
    options.noise = 1.2e-3;
    const Solution solution = solve_with("omp", a, b, options);
    CHECK(solution.converged());
    CHECK(nonzero_rows(solution.x, 0) == std::vector<size_t>{0, 1, 2, 3});
  }
}

TEST_CASE("simultaneous OMP finds a support that is too large for one signal") {
  for (const bool complex : {false, true}) {
    const Array a = make_dictionary({.rows = 24, .cols = 60, .complex = complex});
    const Array x = random_array({60, 30, complex}, 2);
    for (size_t col = 0; col < 30; ++col) {
      std::ranges::fill(x.reals<double>().column(col).subspan(x.layout().group() * 11), 0);
    }
    const Array b = product(a, x);
    SolverOptions options;
    options.noise = 1e-9;
    CHECK(max_difference(solve_with("omp", a, b, options).x, x) > 0.1);
    options.joint = 30;
    CHECK(max_difference(solve_with("omp", a, b, options).x, x) < 1e-10);
  }
}

TEST_CASE("non-negative OMP ends with as many positive entries as asked, fitted by least squares") {
  const Array a = make_dictionary({.rows = 20, .cols = 200, .kind = "cosine"});
  const Array b = examples(a, {.nonzeros = 12, .snr = 20, .amplitude = Amplitude::positive}, 30).b;
  SolverOptions options;
  options.nonneg = true;
  options.nonzeros = 8;
  const Array x = solve_with("omp", a, b, options).x;
  for (size_t signal = 0; signal < b.cols(); ++signal) {
    const std::vector forces = correlations(a, b, x, signal);
    CHECK(nonzero_rows(x, signal).size() == 8);
    for (const size_t j : nonzero_rows(x, signal)) {
      CHECK((entry(x, j, signal).real() > 0 && std::abs(forces[j]) < 1e-10));
    }
  }
}

TEST_CASE("OMP can stop at each signal's own count or noise") {
  const Array a = make_dictionary({.rows = 40, .cols = 80});
  const Examples data =
      examples(a, {.sparsity = 0.05, .snr = 40, .amplitude = Amplitude::sign}, 20);
  for (const bool by_count : {false, true}) {
    SolverOptions options;
    (by_count ? options.nonzeros_oracle : options.noise_oracle) = true;
    const Array x = solve_batch("omp", a, {data.b, data.x, {}, {}}, options).x;
    size_t exact = 0;
    for (size_t signal = 0; signal < 20; ++signal) {
      exact += nonzero_rows(x, signal) == nonzero_rows(data.x, signal) ? 1 : 0;
    }
    CHECK(exact >= 17);
    CHECK_THROWS_AS(solve_with("omp", a, data.b, options), Error);
  }
}

}  // namespace
}  // namespace stela::test
