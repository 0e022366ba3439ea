#include <doctest/doctest.h>
#include <unistd.h>

#include <filesystem>
#include <thread>

#include "stela.hpp"

using namespace stela;

namespace {

/// Twelve signals with three nonzeros each, measured without noise.
struct Planted {
  arma::mat a = to_matrix(make_dictionary({.rows = 30, .cols = 60}));
  arma::mat x{60, 12, arma::fill::zeros};
  arma::mat b;

  Planted() {
    for (size_t col = 0; col < x.n_cols; ++col) {
      x(col, col) = 1;
      x(20 + col, col) = -2;
      x(59 - col, col) = 0.5;
    }
    b = a * x;
  }
};

SolveOptions lasso(double lambda) {
  SolveOptions options;
  options.lambda = {lambda};
  return options;
}

}  // namespace

TEST_CASE_FIXTURE(Planted, "one solver serves several threads, a signal at a time") {
  for (const SolveOptions& options : {SolveOptions(), lasso(1e-3)}) {
    const Solver solver(a, options);
    arma::mat x_hat(arma::size(x));
    {
      std::vector<std::jthread> callers;
      for (size_t col = 0; col < x.n_cols; ++col) {
        callers.emplace_back([&, col] { x_hat.col(col) = solver.solve(b.col(col)).x; });
      }
    }
    const Solution together = solver.solve(b);
    CHECK(arma::approx_equal(x_hat, together.x, "absdiff", 1e-5));
    CHECK(together.summary.count == 12);
    CHECK(together.summary.unconverged == 0);
    CHECK(evaluate(x_hat, x).nmse_db < -50);
  }
}

TEST_CASE_FIXTURE(Planted, "a solver keeps its own copy of a real A, and takes complex signals") {
  const Solver<arma::cx_float> solver(arma::mat(a), lasso(1e-3));
  const auto turned = [](const arma::mat& real) {
    return arma::conv_to<arma::cx_fmat>::from(arma::cx_mat(0.6 * real, 0.8 * real));
  };
  const Scores scores = evaluate(solver.solve(turned(b)).x, turned(x), a, turned(b));
  CHECK(scores.nmse_db < -50);
  CHECK(scores.residual < 1e-2);
}

TEST_CASE_FIXTURE(Planted, "a model that is trained, saved and loaded solves alike") {
  const auto path = std::filesystem::temp_directory_path() /
                    ("stela-library-" + std::to_string(getpid()) + ".json");
  SolveOptions trained;
  SolveOptions loaded;
  trained.model = train(a, {.sparsity = 0.05, .snr = 40}, {.layers = 6, .steps = 5});
  save_model(*trained.model, path);
  loaded.model = load_model(path);
  std::filesystem::remove(path);
  const arma::mat x_hat = Solver(a, trained).solve(b).x;
  CHECK(arma::approx_equal(x_hat, Solver(a, loaded).solve(b).x, "absdiff", 0));
  CHECK(evaluate(x_hat, x).nmse_db < -10);
}

TEST_CASE_FIXTURE(Planted, "a sparse matrix is solved and scored as the dense one is") {
  a.clean(0.1);
  b = a * x;
  const arma::sp_mat sparse(a);
  const arma::mat x_hat = Solver(sparse, lasso(1e-3)).solve(b).x;
  CHECK(arma::approx_equal(x_hat, Solver(a, lasso(1e-3)).solve(b).x, "absdiff", 1e-6));
  CHECK(evaluate(x_hat, x, sparse, b).residual ==
        doctest::Approx(arma::norm(a * x_hat - b, "fro") / arma::norm(b, "fro")));
}

TEST_CASE_FIXTURE(Planted,
                  "a solution has the intercepts and the probabilities that were asked for") {
  SolveOptions options;
  options.intercept = options.probability = true;
  options.prune = 0.5;
  const arma::rowvec offsets = arma::regspace<arma::rowvec>(1, 12);
  const Solution solution = Solver(a, options).solve(b.each_row() + offsets);
  CHECK(arma::approx_equal(solution.x, x, "absdiff", 1e-9));
  CHECK(arma::approx_equal(solution.intercept, offsets, "absdiff", 1e-9));
  CHECK(arma::accu((solution.probability > 0.5) != (x != 0)) == 0);
}

TEST_CASE_FIXTURE(Planted, "kJointAll ties the signals of each call") {
  SolveOptions options;
  options.method = "omp";
  options.nonzeros = 4;
  options.joint = kJointAll;
  const Solver solver(a, options);
  for (const size_t count : {2, 12}) {
    CHECK(arma::accu(arma::any(solver.solve(b.head_cols(count)).x, 1)) == 4);
  }
  options.joint = 5;
  CHECK_THROWS_AS(Solver(a, options).solve(b), Error);
}

TEST_CASE("an operator takes all its samples, and gives a real signal that is sparse in a basis") {
  arma::mat image(8, 16, arma::fill::ones);
  image.submat(0, 4, 3, 7) += 2;
  const arma::vec signal = arma::vectorise(image.t());
  arma::cx_mat samples = arma::vectorise(arma::fft2(image).eval().st()) / std::sqrt(128);
  arma::vec mask(128, arma::fill::ones);
  for (size_t dropped = 2; dropped < 128; dropped += 5) {
    mask(dropped) = 0;
    samples(dropped) = arma::datum::nan;
  }
  const OperatorSpec fourier{.kind = "fourier", .shape = {8, 16}, .mask = view_of(mask)};
  SolveOptions options = lasso(1e-4);
  options.basis = "haar";
  options.levels = 2;
  options.real = true;
  const arma::cx_mat x_hat = Solver<arma::cx_double>(fourier, options).solve(samples).x;
  CHECK(arma::approx_equal(arma::real(x_hat), signal, "absdiff", 1e-2));
  CHECK(arma::imag(x_hat).is_zero());
  CHECK(evaluate(x_hat, {}, fourier, samples).residual < 1e-3);
}

TEST_CASE_FIXTURE(Planted, "the library refuses what does not fit") {
  const Solver solver(a, lasso(0.1));
  CHECK_THROWS_WITH_AS(solver.solve(b.t()), "b is 12×30 but must be 30×30; signals are columns",
                       Error);
  CHECK_THROWS_AS(solver.solve(b, b), Error);
  CHECK_THROWS_AS(solver.solve({}), Error);
  CHECK_THROWS_AS(solver.solve(b * arma::datum::nan), Error);
  CHECK_THROWS_AS(Solver(a).solve(b, x), UsageError);
  CHECK_THROWS_AS(Solver(a, lasso(-1)), UsageError);
  CHECK_THROWS_AS(Solver<double>(arma::cx_mat(a, a)), Error);
  CHECK_THROWS_AS(evaluate(x, b), Error);
  CHECK_THROWS_AS(train(a, b, b), Error);
  CHECK_THROWS_AS(train(a, b, x * arma::datum::nan), Error);
}
