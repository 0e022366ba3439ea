#include <complex>

#include "networks/weights.hpp"
#include "numeric_support.hpp"

namespace stela::test {
namespace {

Array of_rank(const Layout& layout, size_t rank) {
  return product(random_array({layout.rows, rank, layout.complex}, 1),
                 random_array({rank, layout.cols, layout.complex}, 2));
}

std::complex<double> entry(const Array& a, size_t row, size_t col) {
  const View<double> reals = a.reals<double>();
  return a.complex() ? std::complex(reals(2 * row, col), reals(2 * row + 1, col)) : reals(row, col);
}

TEST_CASE("the pseudoinverse and the SVD hold at any shape and rank") {
  for (const bool complex : {false, true}) {
    for (const auto& [rows, cols, rank] :
         {std::array<size_t, 3>{12, 30, 12}, {30, 12, 12}, {12, 30, 5}, {1, 1, 1}}) {
      const Array a = of_rank({rows, cols, complex}, rank);
      const Dictionary dictionary(a);
      const Array projector = product(dictionary.pinv(), a);
      CHECK(max_difference(product(a, projector), a) < 1e-8);
      CHECK(max_difference(product(projector, dictionary.pinv()), dictionary.pinv()) < 1e-8);
      CHECK(max_difference(adjoint_of(projector), projector) < 1e-8);

      const Factors svd = dictionary.factors();
      CHECK(svd.values.size() == rank);
      CHECK(max_difference(product(scale_columns(svd.u, svd.values), adjoint_of(svd.v)), a) < 1e-8);
      CHECK(dictionary.spectral_norm() == doctest::Approx(svd.values.front()));
    }
  }
}

TEST_CASE("the rank follows the precision of the file") {
  const Array rounded = of_rank({12, 30}, 5).as(Precision::f32, false);
  CHECK(Dictionary(rounded).factors().values.size() == 5);
  CHECK(Dictionary(rounded).normalized().factors().values.size() == 5);
  CHECK(Dictionary(rounded.as(Precision::f64, false)).factors().values.size() == 12);
}

TEST_CASE("a zero dictionary has rank 0 and a zero pseudoinverse") {
  const Dictionary zero(Array::zeros({3, 5}));
  CHECK(zero.factors().values.empty());
  CHECK(max_difference(zero.normalized().pinv(), Array::zeros({5, 3})) == 0);
  CHECK(zero.coherence() == 0);
}

TEST_CASE("coherence is the largest modulus between unit columns") {
  const Dictionary dictionary(random_array({6, 300, true}, 3));
  const Array gram = product(adjoint_of(dictionary.entries()), dictionary.entries());
  double largest = 0;
  for (size_t j = 0; j < 300; ++j) {
    for (size_t i = 0; i < j; ++i) {
      largest = std::max(
          largest, std::abs(entry(gram, i, j)) / (dictionary.norms()[i] * dictionary.norms()[j]));
    }
  }
  CHECK(dictionary.coherence() == doctest::Approx(largest));
}

TEST_CASE("analytic and symmetric weights have a unit diagonal, and less off it than Aᴴ has") {
  for (const bool complex : {false, true}) {
    const Dictionary given(random_array({20, 40, complex}, 4));
    const Dictionary& a = given.normalized();
    const auto energy = [&](const Array& weights) {
      const Array composed = product(weights, a.entries());
      double sum = 0;
      for (size_t j = 0; j < 40; ++j) {
        CHECK(std::abs(entry(composed, j, j) - 1.0) < 1e-4);
        for (size_t i = 0; i < 40; ++i) sum += std::norm(entry(composed, i, j));
      }
      return sum;
    };
    CHECK(energy(with_unit_diagonal(a.pinv(), a.entries())) < energy(adjoint_of(a.entries())));
    CHECK(energy(symmetric_weights(a)) < energy(adjoint_of(a.entries())));
    const Array symmetric = product(symmetric_weights(a), a.entries());
    CHECK(max_difference(symmetric, adjoint_of(symmetric)) < 1e-10);
  }
}

TEST_CASE("whitening at ε = 0 makes the rows orthonormal") {
  const Dictionary a(random_array({8, 20}, 5));
  const Factors svd = Dictionary(product(whitening_matrix(a, 0), a.entries())).factors();
  CHECK(svd.values.front() == doctest::Approx(1));
  CHECK(svd.values.back() == doctest::Approx(1));
}

}  // namespace
}  // namespace stela::test
