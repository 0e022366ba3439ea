#include "base/error.hpp"
#include "model/operator_kind.hpp"
#include "operator_support.hpp"
#include "solver_support.hpp"

namespace stela::test {
namespace {

/// An operator that hides everything but its products.
class Hidden final : public OperatorKind {
 public:
  explicit Hidden(const Operator& a) : OperatorKind({a.rows(), a.cols(), a.group()}), a_(a) {}

  void multiply(const AnyProduct& any) const override {
    std::visit(
        [&]<class T>(const Product<T>& p) {
          if (p.transpose == Transpose::no) return a_.apply<T>(p.in, p.out, p.base, p.weight);
          a_.adjoint<T>(p.in, p.out, p.base, p.weight);
        },
        any);
  }

 private:
  Operator a_;
};

/// A sparse matrix that is just too large to be made dense, and the same known only by its
/// products.
struct Large {
  Large() {
    Random random(3, Stream::data);
    Matrix<double> x(sparse.cols(), 2);
    for (const size_t j : random.sample(90, sparse.cols()))
      x(j, 0) = x(j, 1) = 1 + random.uniform();
    Matrix<double> clean(sparse.rows(), 2);
    sparse.apply<double>(x, clean);
    for (size_t i = 0; i < 2 * clean.rows(); ++i)
      b.reals<double>().data[i] =
          clean(i % clean.rows(), i / clean.rows()) + 0.01 * random.normal();
  }

  Solution solve(std::string_view name, const Operator& a, const SolverOptions& options) const {
    Solution solution{Array(Layout{a.cols(), 2}), std::vector<Outcome>(2)};
    make_solver(name, a, options)->solve({b, {}, {}, {}}, solution.x, solution.outcomes);
    return solution;
  }

  Operator sparse = make_operator(random_sparse({1200, 1800}, 8, 1));
  Operator hidden = operator_of<Hidden>(sparse);
  Operator dense = Operator(sparse.dense().array());
  Array b = Array::zeros({1200, 2});
};

TEST_CASE("an operator that offers only products gives the results of its matrix") {
  const Large large;
  REQUIRE((large.hidden.is_large() && !large.hidden.offers(Offer::columns)));
  const auto check = [&](const char* name, auto change) {
    SolverOptions options = at_lambda(0.5, 1e-9);
    change(options);
    CAPTURE(std::string(name));
    const Solution solution = large.solve(name, large.hidden, options);
    CHECK(solution.count(Status::unconverged) == 0);
    const Array x = large.solve("lasso", large.dense, options).x;
    CHECK(max_difference(solution.x, x) < 1e-4);
  };
  for (const char* name : {"lasso", "ista", "fista", "stela", "n-stela"})
    check(name, [](SolverOptions&) {});
  check("lasso", [](SolverOptions& o) { o.debias = true; });
  check("fista", [](SolverOptions& o) { o.debias = true, o.upper = matrix_of(1, {1.8}); });
  check("lasso", [](SolverOptions& o) {
    o.joint = 2;
    o.weights = Array::zeros({1800, 1});
    std::ranges::fill(o.weights.reals<double>().column(0).subspan(100), 1);
  });
}

TEST_CASE("OMP on a large sparse matrix picks the atoms that it does on the dense one") {
  const Large large;
  SolverOptions options;
  options.nonzeros = 90;
  for (options.joint = 1; options.joint <= 2; ++options.joint) {
    CHECK(max_difference(large.solve("omp", large.sparse, options).x,
                         large.solve("omp", large.dense, options).x) < 1e-9);
  }
  options.nonzeros = 9000;
  CHECK_THROWS_AS(make_solver("omp", make_operator(masked("dct", {20'000})), options), UsageError);
}

TEST_CASE("unpenalised columns all along a trace are certified") {
  constexpr size_t kLength = 4000;
  const OperatorSpec spec{.kind = "convolution",
                          .shape = {kLength},
                          .kernel = matrix_of(9, {-0.1, -0.4, -0.3, 0.5, 1, 0.5, -0.3, -0.4, -0.1}),
                          .kernel_shape = {9}};
  SolverOptions options = at_lambda(0.3, 1e-8);
  options.weights = Array::zeros({kLength, 1});
  for (size_t j = 0; j < kLength; ++j) options.weights.reals<double>()(j, 0) = j % 20 == 0 ? 0 : 1;
  Outcome outcome;
  make_solver("lasso", make_operator(spec), options)
      ->solve({random_array({kLength, 1}, 1), {}, {}, {}}, Array(Layout{kLength, 1}),
              {&outcome, 1});
  CHECK(outcome.status == Status::converged);
}

TEST_CASE("a ridge on many columns outgrows the working set, and is still certified") {
  const Array a = make_dictionary({.rows = 6, .cols = 2500});
  SolverOptions options = at_lambda(1e-5, 1e-8);
  options.ridge = 50;
  const Solution solution = solve_with("lasso", a, random_array({6, 1}, 1), options);
  CHECK(solution.converged());
  CHECK(std::ranges::count(solution.x.reals<double>().column(0), 0.0) < 100);
}

}  // namespace
}  // namespace stela::test
