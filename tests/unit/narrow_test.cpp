#include "linalg/narrow.hpp"

#include "linalg/factor.hpp"
#include "linalg/single.hpp"
#include "linalg/vectors.hpp"
#include "numeric_support.hpp"

namespace stela::test {
namespace {

TEST_CASE(
    "a 16-bit product errs by a few of its stated errors, whatever the sizes of rows and signals") {
  for (const auto& [rows, cols] : {std::pair<size_t, size_t>{1, 1}, {70, 33}, {600, 130}}) {
    for (const double density : {0.0, 0.1, 1.0}) {
      const Array a = random_array({rows, cols}, 1);
      for (size_t col = 0; col < cols; ++col) a.reals<double>()(0, col) *= 1e6;
      const Array x = random_array({cols, 15}, 2, density);
      for (double& entry : x.reals<double>().column(1)) entry *= 1e-6;
      const Array exact = product(a, x);
      const Matrix<double> a_rows(a.transposed().reals<double>());
      const Matrix<double> signals(x.reals<double>());
      const auto norm = [](std::span<const double> v) {
        return std::sqrt(Vectors<double>::dot(v, v));
      };
      on_every_simd_target([&] {
        Matrix<float> out(exact.reals<double>());
        NarrowMatrix(View<const double>(a.reals<double>()))
            .multiply(Matrix<float>(x.reals<double>()), out, out, -1);
        size_t wrong = 0;
        for (size_t col = 0; col < out.cols(); ++col) {
          const double bound = 7 * NarrowMatrix::kError * norm(signals.column(col));
          for (size_t row = 0; row < rows; ++row)
            wrong += !(std::abs(out(row, col)) <= bound * norm(a_rows.column(row)));
        }
        CHECK(wrong == 0);
      });
    }
  }
}

TEST_CASE("a 16-bit product gives a signal the same bits alone, and in a tile with sliced lists") {
  const NarrowMatrix matrix(View<const double>(random_array({200, 2100}, 1).reals<double>()));
  const Matrix<float> x(random_array({2100, 48}, 2, 0.1).reals<double>());
  on_every_simd_target([&] {
    Matrix<float> together(200, x.cols());
    Matrix<float> alone(200, 1);
    matrix.multiply(x, together);
    for (size_t col = 0; col < x.cols(); ++col) {
      matrix.multiply(x.view().columns(col, 1), alone);
      CHECK(std::ranges::equal(alone.column(0), together.column(col)));
    }
  });
}

TEST_CASE("a 16-bit product does not overflow when a signal is parallel to a row") {
  Matrix<float> ones(1000, 1);
  std::ranges::fill(ones.column(0), 1);
  Matrix<float> out(1, 1);
  NarrowMatrix(View<const float>{&ones(0, 0), 1, 1000, 1}).multiply(ones, out);
  CHECK(out(0, 0) == doctest::Approx(1000).epsilon(1e-3));
}

TEST_CASE("the float32 inverse is A's own, and is absent where A is ill-conditioned") {
  const Array a = random_array({270, 540, false, Precision::f32}, 1);
  const Array inverse = single_inverse(a, 0);
  const Array identity = Array::zeros({270, 270});
  for (size_t i = 0; i < 270; ++i) identity.reals<double>()(i, i) = 1;
  CHECK(max_difference(single_product(a, inverse, false), identity) < 1e-4);
  CHECK(max_difference(single_product(inverse, a, true), single_product(inverse, a, false)) < 1e-5);
  for (size_t col = 0; col < a.cols(); ++col) a.reals<float>()(0, col) *= 1e-3F;
  CHECK_FALSE(single_inverse(a, 0));
}

TEST_CASE("ranks are the same by counting and by sorting, and the level of the largest agrees") {
  for (const size_t size : {100, 3000}) {
    Matrix<float> x(random_array({size, 2}, 1).reals<double>());
    for (float& entry : x.column(0)) entry = std::ceil(std::abs(entry) * 200);  // with ties
    Vectors<float>::count_larger(x.column(0), x.column(1));
    const float level = Vectors<float>::level_of_largest(x.column(0), size / 3, 0);
    size_t wrong = 0;
    for (size_t i = 0; i < size; ++i) {
      const size_t larger =
          std::ranges::count_if(x.column(0), [&](float other) { return other > x(i, 0); });
      wrong += x(i, 1) != larger || (x(i, 0) >= level) != (larger < size / 3);
    }
    CHECK(wrong == 0);
  }
}

}  // namespace
}  // namespace stela::test
