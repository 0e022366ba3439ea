#include <utility>

#include "linalg/packed.hpp"
#include "linalg/paired.hpp"
#include "linalg/vectors.hpp"
#include "numeric_support.hpp"
#include "training/adam.hpp"

namespace stela::test {
namespace {

template <class T>
Matrix<T> random_matrix(size_t rows, size_t cols, std::uint64_t seed, double density = 1) {
  return Matrix<T>(random_array({rows, cols}, seed, density).reals<double>());
}

template <class T>
doctest::Approx near(double value) {
  return doctest::Approx(value).scale(10).epsilon(sizeof(T) == 4 ? 1e-5 : 1e-13);
}

template <class T>
void check_product(size_t rows, size_t cols, size_t signals, double density) {
  const auto matrix = random_matrix<T>(cols, rows, 1);
  const auto in = random_matrix<T>(cols, signals, 2, density);
  const auto base = random_matrix<T>(rows, signals, 3);
  const PackedMatrix<T> packed(matrix.view(), Transpose::yes);
  Matrix<T> out(rows, signals);
  packed.multiply(in, out, base, -2);
  Matrix<T> alone(rows, 1);
  double worst = 0;
  bool same_alone = true;
  for (size_t signal = 0; signal < signals; ++signal) {
    packed.multiply(in.view().columns(signal, 1), alone, base.view().columns(signal, 1), -2);
    for (size_t row = 0; row < rows; ++row) {
      double sum = -2.0 * base(row, signal);
      for (size_t k = 0; k < cols; ++k) sum += static_cast<double>(matrix(k, row)) * in(k, signal);
      worst = std::max(worst, std::abs(out(row, signal) - sum));
      same_alone = same_alone && alone(row, 0) == out(row, signal);
    }
  }
  CHECK(worst < (sizeof(T) == 4 ? 1e-3 : 1e-11));
  CHECK(same_alone);
}

TEST_CASE_TEMPLATE("a packed product is right, and the same for a signal alone", T, float, double) {
  on_every_simd_target([] {
    for (const double density : {1.0, 0.1, 0.0}) {
      check_product<T>(1, 1, 1, density);
      check_product<T>(17, 43, 13, density);
      check_product<T>(130, 70, 11, density);
    }
    check_product<T>(150, 401, 20, 0.25);  // dense enough to go in slices
    check_product<T>(700, 400, 4, 1);      // large enough to be shared among threads
  });
}

/// `spread` scales the matrix's columns up and down, and the signals' entries the other way.
void check_paired_product(size_t rows, size_t cols, size_t signals, float spread) {
  auto matrix = random_matrix<float>(rows, cols, 1);
  auto in = random_matrix<float>(cols, signals, 2);
  for (size_t k = 0; k < cols; ++k) {
    const float factor = k % 3 == 0 ? spread : 1 / spread;
    for (float& entry : matrix.column(k)) entry *= k == 5 ? 0 : factor;
    for (size_t signal = 1; signal < signals; ++signal) in(k, signal) /= factor;
    in(k, 0) = 0;
  }
  const auto base = random_matrix<float>(rows, signals, 3);
  Matrix<float> flipped(cols, rows);
  for (size_t i = 0; i < rows * cols; ++i) flipped(i % cols, i / cols) = matrix(i / cols, i % cols);
  const PairedMatrix paired(std::as_const(flipped).view(), Transpose::yes);
  Matrix<float> out(rows, signals);
  Matrix<float> plain(rows, signals);
  paired.multiply(in, out, base, -2);
  PackedMatrix<float>(std::as_const(matrix).view()).multiply(in, plain, base, -2);
  Matrix<float> alone(rows, 1);
  for (size_t signal = 0; signal < signals; ++signal) {
    paired.multiply(in.view().columns(signal, 1), alone, base.view().columns(signal, 1), -2);
    CHECK(std::ranges::equal(alone.column(0), out.column(signal)));
    // The whole column with its padding, which must be zero. A zero signal is exact.
    const double bound = signal == 0 ? 0 : 1e-6 * static_cast<double>(cols + 4);
    const std::span found(&out(0, signal), padded<float>(rows));
    CHECK(std::equal(found.begin(), found.end(), &plain(0, signal),
                     [=](float a, float b) { return std::abs(a - b) <= bound; }));
    CHECK(std::ranges::count(found.subspan(rows), 0) == found.size() - rows);
  }
}

TEST_CASE("a paired product equals the plain one at any scale, and for a signal alone") {
  on_every_simd_target([] {
    for (const float spread : {1.0F, 1e6F}) {
      check_paired_product(1, 1, 2, spread);
      check_paired_product(17, 48, 9, spread);
      check_paired_product(70, 133, 23, spread);
    }
    check_paired_product(700, 400, 4, 1);  // large enough to be shared among threads
  });
}

TEST_CASE_TEMPLATE("a transposed product fills only the listed entries", T, float, double) {
  on_every_simd_target([] {
    const auto matrix = random_matrix<T>(77, 90, 1);
    const auto pattern = random_matrix<T>(90, 1, 2, 0.3);
    const auto in = random_matrix<T>(77, 1, 3);
    SparseColumns<T> where;
    where.reshape(90, 1);
    where.gather(0, pattern.column(0));
    Matrix<T> out(90, 1);
    PackedMatrix<T>(matrix.view()).add_transposed_at(where, in, out);
    for (size_t col = 0; col < 90; ++col) {
      CHECK(out(col, 0) ==
            near<T>(pattern(col, 0) != 0 ? Vectors<T>::dot(matrix.column(col), in.column(0)) : 0));
    }
  });
}

TEST_CASE_TEMPLATE("vector kernels agree with plain loops", T, float, double) {
  on_every_simd_target([] {
    for (const size_t size : {2, 30, 202}) {
      const auto data = random_matrix<T>(size, 4, size);
      const auto [x, y, u, v] =
          std::array{data.column(0), data.column(1), data.column(2), data.column(3)};
      Matrix<T> out(size, 4);
      Vectors<T>::combine(2, x, -3, y, out.column(0));
      Vectors<T>::interpolate(x, y, 0.25, out.column(1));
      Vectors<T>::add_signs(5, x, 2, out.column(2));
      Vectors<T>::count_larger(x, out.column(3));
      std::array<double, 5> sums{};
      for (size_t i = 0; i < size; ++i) {
        const double modulus = std::hypot(x[i], x[i ^ 1]);
        CHECK(out(i, 0) == near<T>(2 * x[i] - 3 * y[i]));
        CHECK(out(i, 1) == near<T>(0.75 * x[i] + 0.25 * y[i]));
        CHECK(out(i, 2) == near<T>(5 * x[i] / modulus));
        CHECK(out(i, 3) ==
              std::count_if(x.begin(), x.end(), [own = x[i]](T other) { return other > own; }));
        sums = {sums[0] + x[i] * y[i], sums[1] + std::abs(x[i]), sums[2] + modulus / 2,
                sums[3] + (y[i] - x[i]) * u[i], sums[4] + (y[i] - x[i]) * (v[i] - u[i])};
      }
      CHECK(Vectors<T>::dot(x, y) == near<T>(sums[0]));
      CHECK(Vectors<T>::l1_norm(x, 1) == near<T>(sums[1]));
      CHECK(Vectors<T>::l1_norm(x, 2) == near<T>(sums[2]));
      CHECK(Vectors<T>::difference_dot(x, y, u) == near<T>(sums[3]));
      const auto along_d = Vectors<T>::quadratic({x, y, x}, {u, v, v});
      const auto along_e = Vectors<T>::quadratic({x, x, y}, {u, v, v});
      CHECK(along_d.d_slope == near<T>(sums[3]));
      CHECK(along_e.e_slope == near<T>(sums[3]));
      for (const T curvature : {along_d.dd, along_d.de, along_e.ed, along_e.ee})
        CHECK(curvature == near<T>(sums[4]));
      for (const T none : {along_d.e_slope, along_d.ed, along_d.ee, along_e.d_slope, along_e.de})
        CHECK(none == 0);
    }
  });
}

TEST_CASE_TEMPLATE("gather lists whole coefficients above the cut", T, float, double) {
  on_every_simd_target([] {
    const auto x = random_matrix<T>(150, 1, 4);
    for (const size_t group : {1, 2}) {
      SparseColumns<T> entries;
      entries.reshape(150, 1);
      entries.gather(0, x.column(0), 1, group);
      std::vector<std::uint32_t> indices;
      std::vector<T> values;
      for (std::uint32_t i = 0; i < 150; ++i) {
        if (std::hypot(x(i, 0), group == 2 ? x(i ^ 1, 0) : 0) <= 1) continue;
        indices.push_back(i);
        values.push_back(x(i, 0));
      }
      CHECK(std::vector(entries.indices(0).begin(), entries.indices(0).end()) == indices);
      CHECK(std::vector(entries.values(0).begin(), entries.values(0).end()) == values);
    }
  });
}

TEST_CASE_TEMPLATE("Adam moves by its rate under a steady gradient of any size", T, float, double) {
  on_every_simd_target([] {
    const auto gradient = random_matrix<T>(37, 1, 5);
    Matrix<T> state(37, 3);
    for (size_t count = 1; count <= 3; ++count) {
      AdamStep{0.1, count, 1e3}.apply(37, gradient.column(0).data(), &state(0, 0), &state(0, 1),
                                      &state(0, 2));
    }
    for (size_t i = 0; i < 37; ++i)
      CHECK(state(i, 2) == doctest::Approx(gradient(i, 0) > 0 ? -0.3 : 0.3));
  });
}

}  // namespace
}  // namespace stela::test
