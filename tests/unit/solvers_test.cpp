#include <atomic>

#include "base/error.hpp"
#include "base/threads.hpp"
#include "metrics/least_squares.hpp"
#include "solver_support.hpp"

namespace stela::test {
namespace {

/// Each method, with options that it can run on.
std::vector<std::pair<std::string, SolverOptions>> every_method() {
  SolverOptions atoms;
  atoms.nonzeros = 6;
  return {{"auto", {}},
          {"vamp", {}},
          {"mcmc", {}},
          {"omp", atoms},
          {"lasso", at_lambda(0.02)},
          {"lasso", searching(LambdaSearch::cv)},
          {"fista", searching(LambdaSearch::oracle)},
          {"ista", at_lambda(0.1)},
          {"stela", at_lambda(0.1)},
          {"n-stela", at_lambda(0.05)}};
}

TEST_CASE("a signal gets the same bits alone, in any batch and on any number of threads") {
  const Array a = make_dictionary({.rows = 30, .cols = 70});
  const Examples data = examples(a, {.sparsity = 0.12, .snr = 20}, 60);
  for (const auto& method : every_method()) {
    CAPTURE(method.first);
    const auto solve = [&](size_t thread_count, size_t first, size_t count) {
      set_threads(thread_count);
      const Batch batch{data.b.columns(first, count), data.x.columns(first, count), {}, {}};
      return solve_batch(method.first, a, batch, method.second).x;
    };
    const Array all = solve(1, 0, 60);
    CHECK(max_difference(solve(7, 0, 60), all) == 0);
    CHECK(max_difference(solve(2, 41, 1), all.columns(41, 1)) == 0);
  }
  set_threads(0);
}

TEST_CASE("the observer sees each iteration once, and last the result") {
  const Array a = make_dictionary({.rows = 30, .cols = 70});
  const Examples data = examples(a, {.sparsity = 0.15, .snr = 30}, 30);
  for (const auto& method : every_method()) {
    CAPTURE(method.first);
    const Array last = Array::zeros(data.x.layout());
    std::vector<size_t> steps(30);
    std::atomic<bool> in_order = true;
    const Observer observer = [&](size_t signal, size_t step, std::span<const double> x) {
      if (step != ++steps[signal]) in_order = false;
      std::ranges::copy(x, last.reals<double>().column(signal).begin());
    };
    const Solution solution =
        solve_batch(method.first, a, {data.b, data.x, {}, observer}, method.second);
    CHECK(in_order);
    CHECK(max_difference(last, solution.x) == 0);
    CHECK(std::ranges::equal(steps, solution.outcomes, {}, {}, &Outcome::iterations));
  }
}

TEST_CASE("every method gives zeros for a zero signal or dictionary") {
  const Array a = make_dictionary({.rows = 12, .cols = 20});
  const Examples data = examples(a, {.nonzeros = 2}, 3);
  for (const auto& method : every_method()) {
    CAPTURE(method.first);
    for (const double on : {0.0, 1.0}) {
      const Batch batch{times(1 - on, data.b), data.x, {}, {}};
      const Solution solution = solve_batch(method.first, times(on, a), batch, method.second);
      CHECK(max_difference(solution.x, times(0, data.x)) == 0);
      CHECK(solution.count(Status::unconverged) == 0);
    }
  }
}

TEST_CASE("options that a solver would ignore, or that conflict, are refused") {
  const auto refused = [](const char* name, auto change) {
    SolverOptions options;
    change(options);
    CHECK_THROWS_AS(check_solver_options(name, options), UsageError);
  };
  refused("lars", [](SolverOptions&) {});
  refused("omp", [](SolverOptions&) {});
  refused("vamp", [](SolverOptions& o) { o.lambda = {1}; });
  refused("auto", [](SolverOptions& o) { o.debias = true; });
  refused("fista", [](SolverOptions& o) { o.nonzeros = 3; });
  refused("lasso", [](SolverOptions& o) { o.lambda = {-1}; });
  refused("lasso", [](SolverOptions& o) { o.lambda = o.lambda_ratio = {1}; });
  refused("ista", [](SolverOptions& o) { o.iterations = o.max_iterations = 5; });

  SolverOptions options = at_lambda(1);
  options.weights = matrix_of(2, {1, -1});
  CHECK_THROWS_WITH(make_solver("lasso", Dictionary(identity(2)), options),
                    "weight 2 is -1; each must be zero or more");
  CHECK_THROWS_AS(make_solver("lasso", Dictionary(identity(3)), options), Error);
  CHECK_THROWS_AS(solve_with("lasso", identity(2), identity(2), searching(LambdaSearch::oracle)),
                  Error);
}

TEST_CASE("the oracle's λ is at least as good as any fixed one") {
  const Array a = make_dictionary({.rows = 40, .cols = 80});
  const Examples data = examples(a, {.nonzeros = 6, .snr = 20}, 30);
  for (const std::optional<size_t> iterations :
       {std::optional<size_t>(), std::optional<size_t>(8)}) {
    SolverOptions options = searching(LambdaSearch::oracle);
    options.iterations = iterations;
    const double best =
        nmse_db(solve_batch("fista", a, {data.b, data.x, {}, {}}, options).x, data.x);
    options.lambda_search.reset();
    for (const double lambda : {0.01, 0.02, 0.04, 0.08, 0.16, 0.32}) {
      options.lambda = {lambda};
      CHECK(best < nmse_db(solve_with("fista", a, data.b, options).x, data.x));
    }
  }
  CHECK(oracle_lasso_db(a, examples(a, {.nonzeros = 6}, 30)) < -100);
}

TEST_CASE("the oracle's λ is as good as any fixed one among near-duplicate columns too") {
  const Array a = make_dictionary({.rows = 32, .cols = 64});
  const View<double> columns = a.reals<double>();
  for (size_t col = 1; col < columns.cols; col += 2) {
    for (size_t row = 0; row < columns.rows; ++row)
      columns(row, col) = columns(row, col - 1) + 0.05 * columns(row, col);
  }
  const Examples data = examples(a, {.nonzeros = 5, .snr = 60}, 100);
  const double oracle = oracle_lasso_db(a, data);
  for (const double lambda : {1e-3, 1e-4, 1e-5})
    CHECK(oracle <= nmse_db(solve_with("lasso", a, data.b, at_lambda(lambda)).x, data.x));
}

TEST_CASE("cross-validation and a known noise level come close to the oracle") {
  const Array gaussian = make_dictionary({.rows = 60, .cols = 120});
  const Array fourier = make_dictionary({.rows = 40, .cols = 80, .kind = "fourier"});
  for (const auto& [a, margin] : {std::pair{gaussian, 1.0}, {fourier, 1.0}, {identity(100), 2.5}}) {
    const Examples data = examples(a, {.nonzeros = 6, .snr = 20, .amplitude = Amplitude::sign}, 40);
    const double best = oracle_lasso_db(a, data);
    CHECK(nmse_db(solve_with("lasso", a, data.b, searching(LambdaSearch::cv)).x, data.x) <
          best + margin);
    SolverOptions known;
    known.noise = std::sqrt(0.01 * 6 / static_cast<double>(a.rows()));
    CHECK(nmse_db(solve_with("lasso", a, data.b, known).x, data.x) < best + 1);
  }
}

TEST_CASE("a staircase, whose steps no other row predicts, gets generalised cross-validation") {
  const Array steps = Array::zeros({50, 50});
  for (size_t col = 0; col < 50; ++col) {
    std::ranges::fill(steps.reals<double>().column(col).subspan(col), 1);
  }
  const Examples data = examples(steps, {.nonzeros = 3, .snr = 50}, 40);
  const Array x = solve_with("lasso", steps, data.b, searching(LambdaSearch::cv)).x;
  // It aims at the error in Ax, not in x. Holding rows out would lose 28 dB.
  CHECK(nmse_db(x, data.x) < oracle_lasso_db(steps, data) + 4);
}

TEST_CASE("OMP recovers sparse signals exactly, on columns of any norm") {
  on_every_simd_target([] {
    for (const bool complex : {false, true}) {
      const Array a =
          with_columns_scaled(make_dictionary({.rows = 43, .cols = 67, .complex = complex}),
                              [](size_t col) { return 1.0 + static_cast<double>(col % 7); });
      const Examples data = examples(a, {.nonzeros = 4}, 10);
      SolverOptions options;
      options.nonzeros = 9;
      const Solution solution = solve_with("omp", a, data.b, options);
      CHECK(max_difference(solution.x, data.x) < 1e-12);
      CHECK(solution.outcomes[0].iterations < 9);
    }
  });
}

TEST_CASE("each step of OMP adds the atom that best matches the least-squares residual") {
  on_every_simd_target([] {
    for (const bool complex : {false, true}) {
      const Array a = make_dictionary({.rows = 43, .cols = 67, .complex = complex});
      const Array b = random_array({43, 1, complex}, 1);
      const Array x = Array::zeros({67, 1, complex});
      SolverOptions options;
      options.nonzeros = 30;
      for (size_t step = 0; step < 30; ++step) {
        const std::vector forces = correlations(a, b, x, 0);
        const auto best =
            std::ranges::max_element(forces, {}, [](auto force) { return std::abs(force); });
        x.reals<double>()(x.layout().group() * (best - forces.begin()), 0) = 1;
        refit_on_support(Dictionary(a), b.reals<double>().column(0), x.reals<double>().column(0));
      }
      CHECK(max_difference(solve_with("omp", a, b, options).x, x) < 1e-10);
    }
  });
}

TEST_CASE("OMP stops at the count or at the noise, and skips dependent atoms") {
  const Array b = matrix_of(4, {3, 0.1, -5, 1});
  SolverOptions options;
  options.noise = 0.1;
  CHECK(max_difference(solve_with("omp", identity(4), b, options).x, matrix_of(4, {3, 0, -5, 1})) ==
        0);
  options.nonzeros = 2;
  CHECK(max_difference(solve_with("omp", identity(4), b, options).x, matrix_of(4, {3, 0, -5, 0})) ==
        0);
  const Solution twins =
      solve_with("omp", matrix_of(2, {1, 0, 1, 0}), matrix_of(2, {2, 1}), options);
  CHECK(max_difference(twins.x, matrix_of(2, {2, 0})) == 0);
}

}  // namespace
}  // namespace stela::test
