#include <utility>

#include "base/error.hpp"
#include "io/input.hpp"
#include "solver_support.hpp"

namespace stela::test {
namespace {

template <class Action>
void for_each_lasso_solver(Action action) {
  for (const std::string name : {"lasso", "ista", "fista", "stela", "n-stela"}) {
    CAPTURE(name);
    action(name);
  }
}

struct Small {
  explicit Small(bool complex = false, size_t rows = 21, size_t cols = 37)
      : a(make_dictionary({.rows = rows, .cols = cols, .complex = complex})),
        data(examples(a, {.nonzeros = 3, .snr = 30}, 5)) {}
  Array a;
  Examples data;
};

void check_optimal(const Array& a, const Array& b, const SolverOptions& options) {
  for_each_lasso_solver([&](const std::string& name) {
    const Solution solution = solve_with(name, a, b, options);
    CHECK(solution.converged());
    CHECK(optimality_error(a, b, solution.x, options) < 3e-5);
  });
}

void check_answer(const Array& a, const Array& b, const SolverOptions& options, const Array& x) {
  for_each_lasso_solver([&](const std::string& name) {
    const Solution solution = solve_with(name, a, b, options);
    CHECK(solution.converged());
    CHECK(max_difference(solution.x, x) < (name == "lasso" ? 1e-12 : 1e-6));  // lasso ends exactly
  });
}

TEST_CASE("STELA and N-STELA reproduce the golden iterates") {
  const Input file = open_input(STELA_SOURCE_DIR "/data/golden.npz");
  const auto golden = [&](const std::string& name) { return file.find(name).read(); };
  SolverOptions options;
  options.lambda = {golden("lam").reals<double>()(0, 0)};
  options.iterations = 5;
  on_every_simd_target([&] {
    for (const auto& [name, key] : {std::pair{"stela", "stela_5"}, {"n-stela", "nstela_5"}}) {
      const Solution solution = solve_with(name, golden("A_scaled"), golden("b"), options);
      CHECK(max_difference(solution.x, golden(key)) < 1e-9);
      CHECK(solution.count(Status::completed) == 8);
    }
  });
}

TEST_CASE("ISTA and FISTA take the published steps") {
  const Small problem;
  const View<double> a = problem.a.reals<double>();
  const double step = std::pow(Dictionary(problem.a).spectral_norm(), -2);
  SolverOptions options;
  options.lambda = {0.05};
  options.iterations = 60;
  for (const bool fast : {false, true}) {
    Array x = Array::zeros({a.cols, 1});
    std::vector<double> y(a.cols);
    double t = 1;
    for (size_t k = 0; k < 60; ++k) {
      std::vector<double> residual(a.rows);
      for (size_t i = 0; i < a.rows; ++i) {
        residual[i] = problem.data.b.reals<double>()(i, 0);
        for (size_t j = 0; j < a.cols; ++j) residual[i] -= a(i, j) * y[j];
      }
      const double next_t = fast ? (1 + std::sqrt(1 + 4 * t * t)) / 2 : 1;
      for (size_t j = 0; j < a.cols; ++j) {
        double z = y[j];
        for (size_t i = 0; i < a.rows; ++i) z += step * a(i, j) * residual[i];
        z = std::copysign(std::max(std::abs(z) - step * 0.05, 0.0), z);
        y[j] = z + (t - 1) / next_t * (z - std::exchange(x.reals<double>()(j, 0), z));
      }
      t = next_t;
    }
    const Array b = problem.data.b.columns(0, 1);
    CHECK(max_difference(solve_with(fast ? "fista" : "ista", problem.a, b, options).x, x) < 1e-9);
  }
}

TEST_CASE("every LASSO solver meets the optimality conditions, on every SIMD target") {
  on_every_simd_target([] {
    for (const bool complex : {false, true}) {
      const Small problem(complex);
      SolverOptions options = at_lambda(0.03);
      check_optimal(problem.a, problem.data.b, options);
      options.weights = Array::zeros({problem.a.cols(), 1});
      for (size_t j = 3; j < problem.a.cols(); ++j) {
        options.weights.reals<double>()(j, 0) = 1 + static_cast<double>(j % 3);
      }
      check_optimal(problem.a, problem.data.b, options);
      options.nonneg = !complex;
      check_optimal(problem.a, problem.data.b, options);
    }
  });
}

TEST_CASE("the identity gives soft thresholding") {
  check_answer(identity(3), matrix_of(3, {-2, 0.5, 3}), at_lambda(1), matrix_of(3, {-1, 0, 2}));
  check_answer(identity(2), matrix_of(2, {0, 0, 3, 4}, true), at_lambda(1),
               matrix_of(2, {0, 0, 2.4, 3.2}, true));
  SolverOptions nonneg = at_lambda(0.5);
  nonneg.nonneg = true;
  check_answer(identity(2), matrix_of(2, {-1, 2}), nonneg, matrix_of(2, {0, 1.5}));
}

TEST_CASE("one entry, one row and one column") {
  const SolverOptions options = at_lambda(1, 1e-13);
  check_answer(matrix_of(1, {2}), matrix_of(1, {3}), options, matrix_of(1, {1.25}));
  check_answer(matrix_of(1, {1, -4, 2}), matrix_of(1, {3}), options,
               matrix_of(3, {0, -11. / 16, 0}));
  check_answer(matrix_of(2, {3, 4}), matrix_of(2, {1, 2}), options, matrix_of(1, {0.4}));
}

TEST_CASE("a zero column, a zero signal and a zero dictionary give zeros") {
  const Small problem;
  const Array a = with_columns_scaled(problem.a, [](size_t col) { return col == 4 ? 0 : 1; });
  const Array b = with_columns_scaled(problem.data.b, [](size_t col) { return col == 1 ? 0 : 1; });
  check_optimal(a, b, at_lambda(0.03));
  check_answer(times(0, a), b, at_lambda(0.03), times(0, problem.data.x));
  for_each_lasso_solver([&](const std::string& name) {
    for (const SolverOptions& options : {at_lambda(0.03), searching(LambdaSearch::cv)}) {
      const Solution solution = solve_with(name, a, b, options);
      CHECK(solution.converged());
      CHECK(max_difference(solution.x.columns(1, 1), Array::zeros({a.cols(), 1})) == 0);
      CHECK(max_difference(solution.x.transposed().columns(4, 1), Array::zeros({5, 1})) == 0);
    }
  });
}

TEST_CASE("duplicate columns") {
  for (const bool complex : {false, true}) {
    const Small problem(complex);
    const Array a = problem.a.clone();
    copy(problem.a.reals<double>().columns(0, 18), a.reals<double>().columns(18, 18));
    check_optimal(a, problem.data.b, at_lambda(0.05));
  }
}

TEST_CASE("column norms from 0.01 to 100, and b of any scale") {
  const Small problem(false, 40, 25);
  const Array a = with_columns_scaled(
      problem.a, [](size_t col) { return std::pow(10, static_cast<double>(col) / 6 - 2); });
  check_optimal(a, problem.data.b, at_lambda(0.01));
  const Array x = solve_with("lasso", a, problem.data.b, at_lambda(0.01)).x;
  for_each_lasso_solver([&](const std::string& name) {
    for (const double scale : {1e-200, 1e-6, 1e6, 1e200}) {
      const Solution scaled =
          solve_with(name, a, times(scale, problem.data.b), at_lambda(0.01 * scale));
      CHECK(max_difference(times(1 / scale, scaled.x), x) < 1e-4);
      CHECK(scaled.outcomes[0].lambda == 0.01 * scale);
    }
  });
}

TEST_CASE("λmax is the least λ that leaves the penalised coefficients zero") {
  const Small problem;
  SolverOptions options;
  options.weights = times(0, problem.data.x.columns(0, 1));
  std::ranges::fill(options.weights.reals<double>().column(0).subspan(2), 2);
  options.tol = 1e-12;
  const auto largest_penalised = [&](const std::string& name, double ratio) {
    options.lambda_ratio = {ratio};
    const Array x = solve_with(name, problem.a, problem.data.b, options).x.transposed();
    return max_difference(x.columns(2, 35), Array::zeros({5, 35}));
  };
  for_each_lasso_solver([&](const std::string& name) {
    CHECK(largest_penalised(name, 1.001) == 0);
    CHECK(largest_penalised(name, 0.99) > 1e-3);
  });
  check_answer(problem.a, problem.data.b, at_lambda(100), times(0, problem.data.x));
}

TEST_CASE("λ = 0 is least squares, with or without x ≥ 0, or else refused") {
  const Small tall(false, 40, 12);
  SolverOptions options = at_lambda(0, 1e-12);
  check_optimal(tall.a, tall.data.b, options);
  const Small wide(false, 21, 26);
  CHECK_THROWS_AS(solve_with("lasso", wide.a, wide.data.b, options), UsageError);
  options.nonneg = true;
  check_optimal(tall.a, tall.data.b, options);
  check_optimal(wide.a, wide.data.b, options);
}

TEST_CASE("a tiny λ gives the true optimum, or says that it did not") {
  const Small problem;
  const Examples clean = examples(problem.a, {.nonzeros = 3}, 5);
  SolverOptions options;
  options.lambda_ratio = {1e-7};
  options.max_iterations = 2000;
  for_each_lasso_solver([&](const std::string& name) {
    const Solution solution = solve_with(name, problem.a, clean.b, options);
    CHECK((name != "lasso" || (solution.converged() && nmse_db(solution.x, clean.x) < -120)));
    for (size_t i = 0; i < 5; ++i) {
      CHECK((solution.outcomes[i].status == Status::unconverged ||
             max_difference(solution.x.columns(i, 1), clean.x.columns(i, 1)) < 1e-3));
    }
  });
}

TEST_CASE("a tolerance below rounding ends early, unconverged") {
  const Small problem;
  for_each_lasso_solver([&](const std::string& name) {
    const Solution solution = solve_with(name, problem.a, problem.data.b, at_lambda(0.03, 1e-40));
    CHECK(solution.count(Status::unconverged) > 0);
    for (const Outcome& outcome : solution.outcomes) {
      CHECK(outcome.iterations < 20'000);
      CHECK(outcome.gap < 1e-12);
    }
  });
}

TEST_CASE("a start at the solution saves the work, and nonsense does no harm") {
  const Small problem;
  const SolverOptions options = at_lambda(0.03);
  const Array x = solve_with("lasso", problem.a, problem.data.b, at_lambda(0.03, 1e-13)).x;
  const Array noise = random_array(x.layout(), 3);
  for_each_lasso_solver([&](const std::string& name) {
    const auto from = [&](const Array& start) {
      return solve_batch(name, problem.a, {problem.data.b, {}, start, {}}, options);
    };
    CHECK(from(x).outcomes[0].iterations <= 1);
    for (const Array& start : {x, times(1e-3, noise), noise, times(1e300, noise)}) {
      CHECK(max_difference(from(start).x, x) < 1e-6);
    }
  });
}

TEST_CASE("debiasing removes the shrinkage and keeps the support") {
  SolverOptions options = at_lambda(1);
  options.debias = true;
  check_answer(identity(3), matrix_of(3, {-2, 0.5, 3}), options, matrix_of(3, {-2, 0, 3}));
  const Small problem(true);
  const Examples clean = examples(problem.a, {.nonzeros = 3, .amplitude = Amplitude::sign}, 5);
  options.lambda = {0.02};
  check_answer(problem.a, clean.b, options, clean.x);
}

TEST_CASE("lasso is certified on near-parallel columns, real and complex") {
  for (const char* kind : {"cosine", "steering"}) {
    const Array a = make_dictionary({.rows = 16, .cols = 300, .kind = kind});
    const Array b = examples(a, {.nonzeros = 4, .snr = 20}, 10).b;
    for (const double lambda : {0.1, 1e-3, 1e-5}) {
      const Solution solution = solve_with("lasso", a, b, at_lambda(lambda, 1e-9));
      CHECK(solution.converged());
      CHECK(optimality_error(a, b, solution.x, at_lambda(lambda)) < 1e-3 * lambda);
    }
  }
}

}  // namespace
}  // namespace stela::test
