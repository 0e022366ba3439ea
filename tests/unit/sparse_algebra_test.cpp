#include <numeric>

#include "linalg/cholesky.hpp"
#include "linalg/gathered.hpp"
#include "model/dense_columns.hpp"
#include "numeric_support.hpp"

namespace stela::test {
namespace {

double plain_dot(std::span<const double> x, std::span<const double> y) {
  return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
}

TEST_CASE("products over unpadded columns match plain loops at every length") {
  on_every_simd_target([] {
    for (const size_t length : {1, 3, 8, 9, 17, 64, 77}) {
      const Array storage = random_array({length, 23}, length);
      const View<const double> a = storage.reals<double>();
      const DenseColumns columns(a, 1);
      Matrix<double> gram(23, 23);
      columns.correlate(column_list(a), column_list(gram.view()));
      const Array x = random_array({23, 1}, 2, 0.5);
      std::vector<double> image(length);
      columns.apply(x.reals<double>().column(0), image);
      double worst = 0;
      for (size_t i = 0; i < 23; ++i) {
        for (size_t j = 0; j < 23; ++j) {
          worst = std::max(worst, std::abs(gram(i, j) - plain_dot(a.column(i), a.column(j))));
        }
        for (size_t row = 0; row < length; ++row) image[row] -= a(row, i) * x.reals<double>()(i, 0);
      }
      CHECK(worst < 1e-12);
      CHECK(plain_dot(image, image) < 1e-24);
    }
  });
}

TEST_CASE("a block of the Gram matrix has the same bits before and after the whole is kept") {
  on_every_simd_target([] {
    const Array a = random_array({45, 30}, 1);
    const DenseColumns columns(a.reals<double>(), 1);
    const std::vector<size_t> left{29, 3, 7, 0, 11};
    const std::vector<size_t> right{4, 28, 3};
    const Array first = Array::zeros({5, 3});
    const Array later = Array::zeros({5, 3});
    columns.gram(left, right, first.reals<double>());
    for (int repeat = 0; repeat < 100; ++repeat) columns.gram(left, right, later.reals<double>());
    std::vector<double> scratch(30);
    CHECK(columns.gram_column(0, scratch) != scratch.data());
    CHECK(max_difference(first, later) == 0);
  });
}

TEST_CASE("a Cholesky factor solves its system as variables come and go") {
  on_every_simd_target([] {
    const Array storage = random_array({200, 60}, 1);
    const auto gram = [a = storage.reals<double>()](size_t i, size_t j) {
      return plain_dot(a.column(i), a.column(j));
    };
    Random random(1, Stream::probes);
    Cholesky factor;
    std::vector<size_t> present;
    for (size_t next = 0; next < 60; ++next) {
      Vector<> y(present.size());
      for (size_t i = 0; i < y.size(); ++i) y[i] = gram(present[i], next);
      factor.append(y, gram(next, next), 0);
      present.push_back(next);
      if (next % 3 == 2) {
        const size_t leaving = random.below(present.size());
        factor.remove(leaving);
        present.erase(present.begin() + static_cast<std::ptrdiff_t>(leaving));
      }
      y.reset(present.size());
      for (size_t i = 0; i < y.size(); ++i) {
        for (const size_t j : present) y[i] += gram(present[i], j) * static_cast<double>(j);
      }
      factor.solve(y);
      CHECK(std::ranges::equal(y, present, [](double found, size_t j) {
        return std::abs(found - static_cast<double>(j)) < 1e-10;
      }));
    }
  });
}

}  // namespace
}  // namespace stela::test
