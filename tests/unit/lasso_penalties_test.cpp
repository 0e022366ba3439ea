#include "base/error.hpp"
#include "solver_support.hpp"

namespace stela::test {
namespace {

const std::vector<std::string> kSolvers{"lasso", "ista", "fista", "stela", "n-stela"};

Array number(double value) { return matrix_of(1, {value}); }

struct Case {
  std::string name;
  SolverOptions options;
  bool complex = false;
  size_t rows = 14;
};

std::vector<Case> every_case() {
  std::vector<Case> cases;
  const auto add = [&](const char* name, auto change, bool complex = false, size_t rows = 14) {
    change(cases.emplace_back(name, at_lambda(0.1, 1e-9), complex, rows).options);
  };
  const auto free_first = [](SolverOptions& o) {
    o.weights = Array::zeros({20, 1});
    std::ranges::fill(o.weights.reals<double>().column(0).subspan(2), 1.5);
  };
  const auto simplex = [](SolverOptions& o) { o.simplex = true, o.lambda = {}, o.tol = 1e-7; };
  using O = SolverOptions;
  add("plain", [](O&) {});
  add("complex", [](O&) {}, true);
  add("unpenalised", free_first);
  add("joint", [](O& o) { o.joint = 3; });
  add("joint, L > M", [](O& o) { o.joint = 6; }, true, 4);
  add("joint, real, L > M", [](O& o) { o.joint = 6; }, false, 4);
  add("joint, unpenalised", [&](O& o) { o.joint = 2, free_first(o); }, true);
  add("joint, non-negative", [](O& o) { o.joint = 3, o.nonneg = true; });
  add("ridge", [](O& o) { o.ridge = 0.3; });
  add("ridge alone", [](O& o) { o.ridge = 0.3, o.lambda = {0}; }, true);
  add("ridge, joint, unpenalised", [&](O& o) { o.ridge = 0.1, o.joint = 2, free_first(o); });
  add("box", [](O& o) { o.lower = number(-0.2), o.upper = number(0.5); });
  add("box without zero", [](O& o) { o.lower = number(0.05), o.upper = number(1e30); });
  add(
      "box alone", [](O& o) { o.lower = number(-0.2), o.upper = number(0.3), o.lambda = {0}; },
      false, 30);
  add("simplex", simplex);
  add("capped simplex", [&](O& o) { simplex(o), o.upper = number(0.25); });
  add("simplex, ridge", [&](O& o) { simplex(o), o.ridge = 0.5; });
  return cases;
}

struct Data {
  explicit Data(const Case& given)
      : a(with_columns_scaled(
            make_dictionary({.rows = given.rows, .cols = 20, .complex = given.complex}),
            [](size_t col) { return 0.6 + 0.045 * static_cast<double>(col); })),
        b(random_array({given.rows, 6, given.complex}, 4)) {}
  Array a;
  Array b;
};

double lambda_of(const SolverOptions& options) { return options.simplex ? 0 : options.lambda[0]; }

double weight(const SolverOptions& options, size_t j) {
  return options.weights ? entry(options.weights, j, 0).real() : 1;
}

/// The objective of the signals from `first` that share a support, over their ½‖b‖². It shares
/// nothing with the solvers.
double objective(const Data& data, const Array& x, const SolverOptions& options, size_t first) {
  double sum = 0;
  double energy = 0;
  std::vector<double> squares(x.rows());
  for (size_t signal = first; signal < first + options.joint; ++signal) {
    for (size_t i = 0; i < data.a.rows(); ++i) {
      std::complex<double> residual = entry(data.b, i, signal);
      energy += std::norm(residual) / 2;
      for (size_t j = 0; j < x.rows(); ++j) residual -= entry(data.a, i, j) * entry(x, j, signal);
      sum += std::norm(residual) / 2;
    }
    for (size_t j = 0; j < x.rows(); ++j) squares[j] += std::norm(entry(x, j, signal));
  }
  for (size_t j = 0; j < x.rows(); ++j) {
    sum += lambda_of(options) * weight(options, j) * std::sqrt(squares[j]) +
           options.ridge.value_or(0) * squares[j] / 2;
  }
  return sum / energy;
}

/// Whether x is allowed, and no small move of one entry, or under a sum of two, lowers the
/// objective.
bool is_minimum(const Data& data, const Array& x, const SolverOptions& options) {
  const double least = options.nonneg || options.simplex ? 0 : -INFINITY;
  const double lower = options.lower ? entry(options.lower, 0, 0).real() : least;
  const double upper = options.upper ? entry(options.upper, 0, 0).real() : INFINITY;
  const auto is_inside = [&](double value) { return value >= lower && value <= upper; };
  const Array moved = x.clone();
  const std::span column = moved.reals<double>().column(0);
  const double own = objective(data, x, options, 0);
  for (size_t k = 0; k < column.size() * (options.simplex ? column.size() : 2); ++k) {
    const size_t j = k % column.size();
    std::ranges::copy(x.reals<double>().column(0), column.begin());
    if (!is_inside(column[j])) return false;
    column[j] += options.simplex || k < column.size() ? 1e-4 : -1e-4;
    if (options.simplex) column[k / column.size()] -= 1e-4;
    if (std::ranges::all_of(column, is_inside) && objective(data, moved, options, 0) < own - 1e-12)
      return false;
  }
  return !options.simplex ||
         std::abs(std::ranges::fold_left(x.reals<double>().column(0), 0.0, std::plus()) - 1) <
             1e-12;
}

TEST_CASE("every LASSO solver finds the minimum under every penalty") {
  for (const Case& given : every_case()) {
    CAPTURE(given.name);
    const Data data(given);
    const Array best = solve_with("lasso", data.a, data.b, given.options).x;
    CHECK(is_minimum(data, best, given.options));
    for (const std::string& name : kSolvers) {
      CAPTURE(name);
      const Solution solution = solve_with(name, data.a, data.b, given.options);
      CHECK(solution.converged());
      CHECK(max_difference(solution.x, best) < 2e-3);
    }
  }
}

TEST_CASE("the certificate never claims less than the true distance to the minimum") {
  for (const Case& given : every_case()) {
    CAPTURE(given.name);
    const Data data(given);
    const Array best = solve_with("lasso", data.a, data.b, given.options).x;
    SolverOptions cut = given.options;
    cut.tol.reset();
    for (const size_t iterations : {1, 3, 10, 40}) {
      cut.iterations = iterations;
      const Solution early = solve_with("ista", data.a, data.b, cut);
      for (size_t first = 0; first < data.b.cols(); first += cut.joint) {
        const double least = objective(data, best, cut, first);
        const double excess = objective(data, early.x, cut, first) - least;
        CHECK(early.outcomes[first].gap >= excess / std::max(1.0, least) - 1e-13);
      }
    }
  }
}

TEST_CASE("groups of any size are certified on near-parallel columns") {
  for (const auto& [kind, joint] : {std::pair{"steering", 1}, {"steering", 5}, {"cosine", 4}}) {
    const Array a = make_dictionary({.rows = 10, .cols = 361, .kind = kind});
    const Array b = examples(a, {.nonzeros = 4, .snr = 20}, 20).b;
    for (const double lambda : {1e-2, 1e-4}) {
      SolverOptions options = at_lambda(lambda, 1e-9);
      options.joint = joint;
      CHECK(solve_with("lasso", a, b, options).converged());
      options.nonneg = !a.complex();
      CHECK((a.complex() || solve_with("lasso", a, b, options).converged()));
    }
  }
}

TEST_CASE("a coefficient leaves a bound as soon as λ draws it from there") {
  SolverOptions options = at_lambda(1.02);
  options.upper = number(1);
  const Batch batch{matrix_of(2, {2, 0}), {}, matrix_of(2, {1, 0}), {}};
  CHECK(max_difference(solve_batch("lasso", identity(2), batch, options).x,
                       matrix_of(2, {0.98, 0})) < 1e-12);
}

TEST_CASE("many snapshots are traced and started like a few, though they repeat one signal") {
  const Array a = make_dictionary({.rows = 5, .cols = 12, .complex = true});
  const Array one = random_array({5, 1, true}, 1);
  const std::vector<size_t> repeats(16);
  const Array x = solve_with("lasso", a, one, at_lambda(0.1)).x.pick(repeats);
  SolverOptions options = at_lambda(0.4);
  options.joint = 16;
  const Array last = Array::zeros(x.layout());
  const Observer observer = [&](size_t signal, size_t, std::span<const double> seen) {
    std::ranges::copy(seen, last.reals<double>().column(signal).begin());
  };
  CHECK(max_difference(solve_batch("lasso", a, {one.pick(repeats), {}, {}, observer}, options).x,
                       x) < 1e-9);
  CHECK(max_difference(last, x) < 1e-9);
  CHECK(solve_batch("ista", a, {one.pick(repeats), {}, x, {}}, options).outcomes[15].iterations ==
        0);
}

TEST_CASE("the simplex takes a zero column, a zero signal and a signal far outside it") {
  SolverOptions options;
  options.simplex = true;
  const Array a = matrix_of(2, {1, 0, 0, 1, 0, 0});
  const Array b = matrix_of(2, {0.2, 0.3, 0, 0, 1e6, 0});
  for (const std::string& name : kSolvers) {
    const Solution solution = solve_with(name, a, b, options);
    CHECK(solution.converged());
    CHECK(max_difference(solution.x, matrix_of(3, {0.2, 0.3, 0.5, 0, 0, 1, 1, 0, 0})) < 1e-6);
  }
}

TEST_CASE("combinations of penalties that make no sense are refused") {
  const auto refused = [](auto change) {
    SolverOptions options;
    change(options);
    CHECK_THROWS_AS(check_solver_options("lasso", options), UsageError);
  };
  refused([](SolverOptions& o) { o.simplex = true, o.lambda = {1}; });
  refused([](SolverOptions& o) { o.simplex = o.debias = true; });
  refused([](SolverOptions& o) { o.simplex = true, o.joint = 2; });
  refused([](SolverOptions& o) { o.upper = number(1), o.joint = 2; });
}

TEST_CASE("the LASSO and OMP give the same x when A and b are both huge or tiny") {
  const Array a = make_dictionary({.rows = 20, .cols = 30});
  const Examples data = examples(a, {.nonzeros = 3, .snr = 30}, 3);
  SolverOptions ratio;
  ratio.lambda_ratio = {0.05};
  SolverOptions simplex;
  simplex.simplex = true;
  SolverOptions atoms;
  atoms.nonzeros = 3;
  for (const auto& [name, options] : {std::pair{"lasso", ratio},
                                      {"fista", ratio},
                                      {"lasso", simplex},
                                      {"lasso", searching(LambdaSearch::cv)},
                                      {"omp", atoms}}) {
    const Array x = solve_with(name, a, data.b, options).x;
    for (const double scale : {1e160, 1e-170}) {
      CHECK(max_difference(solve_with(name, times(scale, a), times(scale, data.b), options).x, x) <
            1e-6);
      if (options.simplex) continue;
      CHECK(max_difference(times(scale, solve_with(name, times(scale, a), data.b, options).x), x) <
            1e-6);
    }
  }
}

TEST_CASE("least squares on float32 data without noise is certified") {
  const Array a =
      make_dictionary({.rows = 400, .cols = 40, .condition = 1e4}).as(Precision::f32, false);
  const Examples data = examples(a, {.sparsity = 1}, 20);
  const Solution solution =
      solve_with("lasso", a, data.b.as(Precision::f32, false), at_lambda(0, 1e-6));
  CHECK(solution.converged());
  CHECK(nmse_db(solution.x, data.x) < -90);
}

}  // namespace
}  // namespace stela::test
