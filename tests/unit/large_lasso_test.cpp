#include "model/centred.hpp"
#include "model/operator_kind.hpp"
#include "operator_support.hpp"
#include "solvers/segments.hpp"
#include "solvers/solvers.hpp"

namespace stela::test {
namespace {

Operator ricker(size_t length, bool circular, bool complex = false) {
  OperatorSpec spec = convolution({length}, {18}, false);
  for (size_t k = 0; k < 18; ++k) {
    const double square = std::pow((static_cast<double>(k) - 8) / 2, 2);
    spec.kernel.reals<double>()(k, 0) = (1 - square) * std::exp(-square / 2);
  }
  spec.circular = circular;
  return make_operator(spec, complex);
}

Array measured(const Operator& a, const Array& x) {
  Matrix<double> b(a.rows() * a.group(), x.cols());
  a.apply<double>(Matrix<double>(x.reals<double>()), b);
  Array array(Layout{a.rows(), x.cols(), x.complex()});
  copy(b.view(), array.reals<double>());
  return array;
}

Array solved(const Method& method, const Array& b, const Layout& layout) {
  Array x(layout);
  std::vector<Outcome> outcomes(b.cols());
  method.solve({b, {}, {}, {}}, x, outcomes);
  CHECK(outcomes[0].status == Status::converged);
  return x;
}

TEST_CASE("lasso on a large operator ends where FISTA does, under every penalty") {
  const Array one = Array::zeros({1, 1});
  one.reals<double>()(0, 0) = 0.4;
  std::vector<SolverOptions> penalties(6);
  penalties[1].nonneg = true;
  penalties[2].upper = one;
  penalties[3].ridge = 0.3;
  penalties[4].joint = 2;
  for (size_t which = 0; which < penalties.size(); ++which) {
    const bool complex = which == 5;
    SolverOptions options = penalties[which];
    options.lambda_ratio = {0.05};
    options.tol = 1e-9;
    for (const Operator& a : {ricker(1500, false, complex), ricker(1500, true, complex),
                              make_operator(masked("dct", {2400}), complex),
                              make_operator(random_sparse({800, 2700, complex}, 5, 1))}) {
      CAPTURE(which);
      CAPTURE(a.shape());
      REQUIRE(a.is_large());
      const Array x = random_array({a.cols(), options.joint, complex}, 2, 0.02);
      const Array b = measured(a, x);
      CHECK(max_difference(solved(*make_solver("lasso", a, options), b, x.layout()),
                           solved(*make_solver("fista", a, options), b, x.layout())) < 1e-3);
    }
  }
}

TEST_CASE("lasso on a long centred decay ends where FISTA does, with few nonzeros or with most") {
  OperatorSpec spec = convolution({4000}, {15}, false);
  for (size_t k = 0; k < 15; ++k) spec.kernel.reals<double>()(k, 0) = std::pow(0.8, k);
  const Operator a = centred(make_operator(spec), Centring::all_rows);
  for (const auto& [density, ratio] : {std::pair(0.02, 0.05), std::pair(1.0, 1e-3)}) {
    SolverOptions options;
    options.lambda_ratio = {ratio};
    options.tol = 1e-10;
    options.max_iterations = 100;  // windows alone would take many hundreds on the second
    const Array x = random_array({a.cols(), 1}, 2, density);
    const Array b = measured(a, x);
    const Array found = solved(*make_solver("lasso", a, options), b, x.layout());
    options.max_iterations.reset();
    CHECK(max_difference(found, solved(*make_solver("fista", a, options), b, x.layout())) < 1e-3);
  }
}

TEST_CASE("segments of a long convolution give back every spike, at its ends too") {
  for (const bool circular : {false, true}) {
    OperatorSpec spec = convolution({1601}, {10}, circular);
    spec.circular = circular;
    std::fill_n(spec.kernel.reals<double>().data, 2, 0);
    const Operator a = make_operator(spec);
    const Array x = random_array({a.cols(), 2, circular}, 3, 0.02);
    x.reals<double>()(0, 0) = x.reals<double>()(x.reals<double>().rows - 1, 1) = 1;
    SolverOptions options;
    options.noise = 1e-9;
    const auto method = make_segmented(
        a, 1, [&](const Operator& part) { return make_solver("omp", part, options); });
    REQUIRE(method);
    CHECK(max_difference(solved(*method, measured(a, x), x.layout()), x) < 1e-6);
  }
}

}  // namespace
}  // namespace stela::test
