#include <complex>

#include "base/error.hpp"
#include "base/threads.hpp"
#include "linalg/vectors.hpp"
#include "model/basis.hpp"
#include "model/operator_kind.hpp"
#include "numeric_support.hpp"
#include "operator_support.hpp"

namespace stela::test {
namespace {

using V = Vectors<double>;

/// Every kind, small enough to write out or too large for that, real and complex.
std::vector<std::pair<std::string, Operator>> every_kind() {
  std::vector<std::pair<std::string, Operator>> all;
  for (const bool complex : {false, true}) {
    const auto add = [&](const std::string& name, const Operator& a) {
      all.emplace_back(name + " " + a.shape() + (complex ? " complex" : ""), a);
    };
    add("dense", Operator(random_array({9, 14, complex}, 1)));
    add("sparse", make_operator(random_sparse({900, 2500, complex}, 4, 2)));
    add("real sparse", make_operator(random_sparse({900, 2500}, 4, 2), complex));
    for (const Shape& shape :
         {Shape{13}, Shape{2310}, Shape{7, 6}, Shape{45, 53}, Shape{3, 4, 5}}) {
      for (const char* kind : {"fourier", "dct", "identity"})
        add(kind, make_operator(masked(kind, shape), complex));
      OperatorSpec centred = masked("fourier", shape);
      centred.centred = true;
      add("centred", make_operator(centred));
      for (const bool circular : {false, true}) {
        OperatorSpec spec =
            convolution(shape, Shape(shape.size(), shape.size() == 1 ? 6 : 3), complex);
        spec.circular = circular;
        add(circular ? "circular" : "convolution", make_operator(spec));
      }
      for (const std::string& name : basis_names()) add(name, synthesis({name, shape}, complex));
    }
    add("long kernel", make_operator(convolution({1500}, {301}, false), complex));
    add("scaled", make_operator(masked("dct", {2400}), complex).scaled(3));
    add("matrix in a basis",
        Operator(random_array({9, 14, complex}, 1)) * synthesis({"db2", {14}}, complex));
    add("blur in a basis",
        make_operator(convolution({9, 8}, {2, 3}, complex)) * synthesis({"haar", {9, 8}}, complex));
  }
  all.emplace_back("real signals", on_real_signals(make_operator(masked("fourier", {50, 49}))));
  all.emplace_back("matrix on real signals",
                   on_real_signals(Operator(random_array({5, 7, true}, 3))));
  return all;
}

template <class T = double>
Matrix<T> random_tile(size_t rows, size_t cols, std::uint64_t seed) {
  return Matrix<T>(random_array({rows, cols}, seed).reals<double>());
}

template <class T>
void check_adjoint(const Operator& a, double tolerance) {
  const Matrix<T> x = random_tile<T>(a.cols() * a.group(), 2, 4);
  const Matrix<T> r = random_tile<T>(a.rows() * a.group(), 2, 5);
  Matrix<T> image(r.view());
  Matrix<T> back(x.rows(), 2);
  a.apply<T>(x, image, image, -1);
  a.adjoint<T>(r, back);
  const auto dot = [](const Matrix<T>& u, const Matrix<T>& v) {
    return Vectors<T>::dot(u.column(1), v.column(1));
  };
  const double size = std::sqrt(dot(back, back) * dot(x, x));
  CHECK(size > 0);
  CHECK(std::abs(dot(image, r) + dot(r, r) - dot(x, back)) < tolerance * size);
}

TEST_CASE("every operator agrees with its adjoint") {
  for (const auto& [name, a] : every_kind()) {
    CAPTURE(name);
    check_adjoint<double>(a, 1e-13);
    check_adjoint<float>(a, 1e-5);
  }
}

TEST_CASE("every operator's norms, columns and Gram entries agree with its products") {
  for (const auto& [name, a] : every_kind()) {
    CAPTURE(name);
    const size_t reals = a.cols() * a.group();
    const std::vector<size_t> picked{0, 1, 2, 5, reals / 2, reals - 3, reals - 1};
    Matrix<double> units(reals, picked.size());
    Matrix<double> atoms(a.rows() * a.group(), picked.size());
    for (size_t i = 0; i < picked.size(); ++i) units(picked[i], i) = 1;
    a.apply<double>(units, atoms);
    Matrix<double> gram(picked.size(), picked.size());
    a.columns().gram(picked, picked, gram);
    for (size_t i = 0; i < picked.size(); ++i) {
      CHECK(std::abs(std::pow(a.norms()[picked[i] / a.group()], 2) - gram(i, i)) < 1e-11);
      for (size_t j = 0; j < picked.size(); ++j) {
        CHECK(std::abs(gram(i, j) - V::dot(atoms.column(i), atoms.column(j))) < 1e-11);
      }
    }

    Matrix<double> x = random_tile(reals, 1, 6);
    double reached = 0;
    for (int step = 0; step < 150; ++step) {  // the power method
      V::combine(1 / std::sqrt(V::dot(x.column(0), x.column(0))), x.column(0), 0, x.column(0),
                 x.column(0));
      a.apply<double>(x, atoms.view().columns(0, 1));
      reached = std::sqrt(V::dot(atoms.column(0), atoms.column(0)));
      a.adjoint<double>(atoms.view().columns(0, 1), x);
    }
    CHECK(a.spectral_norm() > reached * (1 - 1e-12));
    CHECK(a.spectral_norm() < reached * 1.03);
  }
}

TEST_CASE("a long transform equals its definition, with the same bits on any number of threads") {
  for (const size_t n : {90'000, 3 * 3 * 3 * 5 * 7 * 7 * 11}) {
    const Matrix<double> x = random_tile(2 * n, 1, 7);
    for (const std::string kind : {"fourier", "dct"}) {
      const Operator a = make_operator({.kind = kind, .shape = {n}}, true);
      Matrix<double> alone(2 * n, 1);
      Matrix<double> shared(2 * n, 1);
      set_threads(1);
      a.apply<double>(x, alone);
      set_threads(3);
      a.apply<double>(x, shared);
      set_threads(0);
      CHECK(std::ranges::equal(alone.column(0), shared.column(0)));
      check_adjoint<double>(a, 1e-13);
      for (const size_t k : {size_t{1}, n / 2, n - 77}) {
        std::complex<double> sum = 0;
        for (size_t j = 0; j < n; ++j) {
          const double turn = 2 * std::numbers::pi / static_cast<double>(n);
          const std::complex<double> entry =
              kind == "fourier"
                  ? std::polar(1.0, -turn * (j * k % n))
                  : std::numbers::sqrt2 * std::cos(turn / 4 * ((2 * j + 1) * k % (4 * n)));
          sum += entry * std::complex(x(2 * j, 0), x(2 * j + 1, 0));
        }
        CHECK(std::abs(sum / std::sqrt(n) - std::complex(alone(2 * k, 0), alone(2 * k + 1, 0))) <
              1e-11);
      }
    }
  }
}

TEST_CASE("wavelets are orthonormal at any size and shift, and find no detail in a constant") {
  for (const Shape& shape : {Shape{37}, Shape{12, 70}, Shape{9, 11, 4}}) {
    for (const char* name : {"haar", "db8"}) {
      const Wavelets<double> wavelets = wavelets_of<double>({name, shape, 2}, 1);
      const Array original = random_array({entry_count(shape), 1}, 8);
      const Array array = original.clone();
      const std::span values = array.reals<double>().column(0);
      const auto energy = [&] {
        return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
      };
      const double before = energy();
      wavelets.analyse(values.data(), {1, 2, 3});
      CHECK(energy() == doctest::Approx(before).epsilon(1e-12));
      wavelets.synthesise(values.data(), {1, 2, 3});
      CHECK(max_difference(array, original) < 1e-12);

      std::ranges::fill(values, 1);
      wavelets.analyse(values.data(), {3, 1, 1});
      const Shape dims = three_axes(shape);
      for (const Band& band : wavelets.bands()) {
        CHECK(
            std::abs(values[(band.first[0] * dims[1] + band.first[1]) * dims[2] + band.first[2]]) <
            1e-12);
      }
    }
  }
}

TEST_CASE("the norms of a large product are estimated") {
  const Operator a =
      make_operator(masked("fourier", {64, 48})) * synthesis({"db2", {64, 48}}, true);
  Vector<> atom(2 * a.rows());
  for (const size_t j : {0, 100, 3000}) {
    a.columns().column(2 * j, atom);
    CHECK(a.norms()[j] / std::sqrt(V::dot(atom, atom)) == doctest::Approx(1).epsilon(0.3));
  }
}

TEST_CASE("an operator refuses what it cannot offer, before it allocates") {
  const Operator a = make_operator(random_sparse({100'000, 100'000}, 1, 1));
  CHECK(a.offers(Offer::columns));
  CHECK_THROWS_WITH_AS(a.require(Offer::spectrum, "vamp"), doctest::Contains("80 GB"), UsageError);
  CHECK_THROWS_AS(a.dense(), UsageError);
  CHECK_FALSE(make_operator(random_sparse({50, 100}, 2, 1)).is_large());
}

TEST_CASE("a description that makes no operator is refused with the cause") {
  const auto refused = [](const OperatorSpec& spec, const char* cause) {
    CHECK_THROWS_WITH_AS(operator_layout(spec), doctest::Contains(cause), UsageError);
  };
  refused({.kind = "dct", .shape = {4}, .mask = Array::zeros({4, 1})}, "empty");
  refused({.kind = "dct", .shape = {5}, .mask = Array::zeros({4, 1})}, "4 entries");
  refused({.kind = "identity", .shape = {1 << 30, 1 << 30, 1 << 30}}, "samples");
  refused({.kind = "radon", .shape = {4}}, "convolution, fourier");
  refused(convolution({8}, {2, 2}, false), "number of axes");
}

TEST_CASE("an operator is freed with its last handle, whatever was derived from it") {
  struct Mirror final : OperatorKind {
    using OperatorKind::OperatorKind;
    void multiply(const AnyProduct& /*product*/) const override {}
    std::optional<double> row_norm() const override { return 2; }
  };
  auto kind = std::make_shared<const Mirror>(OperatorKind::Size{5000, 5000});
  CHECK(Operator(kind).normalized().spectral_norm() == doctest::Approx(1));
  CHECK(kind.use_count() == 1);
}

}  // namespace
}  // namespace stela::test
