// The sampler over supports.

#include <array>
#include <bit>

#include "bayes_support.hpp"
#include "linalg/factor.hpp"
#include "solvers/bayes/walk.hpp"

namespace stela::test {
namespace {

using Complex = std::complex<double>;
constexpr size_t kRows = 5;
constexpr size_t kCols = 3;
constexpr size_t kMostWidth = 2;

/// The posterior of a tiny problem, from every support in turn and a Monte Carlo integral over the
/// prior of the variances. It shares no arithmetic with the sampler.
class Enumeration {
 public:
  Enumeration(const Array& a, const Array& b, bayes::Coefficient coefficient)
      : half_(coefficient.reals() / 2) {
    for (size_t i = 0; i < kCols + b.cols(); ++i) {
      const auto at = [&](size_t row, size_t col) {
        return col < kCols ? entry(a, row, col) : entry(b, row, col - kCols);
      };
      for (size_t j = 0; j < kCols + b.cols(); ++j) {
        for (size_t row = 0; row < kRows; ++row) gram_[i][j] += std::conj(at(row, i)) * at(row, j);
      }
    }
    // Scales above 1e9 add nothing but to the empty support, which does not depend on them.
    const double least = coefficient.least_variance();
    const double share = std::log(1e9 / least) / std::log(1e30 / least);
    constexpr size_t kDraws = 6000;
    Random random(1, Stream::probes);
    add(0, {}, 1);
    for (size_t draw = 0; draw < kDraws; ++draw) {
      const double scale =
          least * std::pow(1e9 / least, (static_cast<double>(draw) + 0.5) / kDraws);
      std::array<double, kCols> variances{};
      for (double& variance : variances) variance = scale / std::pow(random.normal(), 2);
      for (unsigned support = 1; support < 1U << kCols; ++support)
        add(support, variances, share / kDraws);
    }
  }

  double probability(size_t j) const { return nonzero_[j] / total_; }
  Complex mean(size_t j) const { return means_[j] / total_; }

 private:
  /// Gauss-Jordan elimination on the Gram matrix of [A b] leaves x above, and the misfit below.
  void add(unsigned support, const std::array<double, kCols>& variances, double weight) {
    auto table = gram_;
    double volume = 1;
    for (size_t j = 0; j < kCols; ++j) {
      if ((support >> j & 1) == 0) continue;
      const double pivot = (table[j][j] += 1 / variances[j]).real();
      volume *= pivot * variances[j];
      for (Complex& value : table[j]) value /= pivot;
      for (size_t i = 0; i < table.size(); ++i) {
        const Complex factor = i == j ? 0 : table[i][j];
        for (size_t k = 0; k < table.size(); ++k) table[i][k] -= factor * table[j][k];
      }
    }
    const double rest = (table[kCols][kCols] + table[kCols + 1][kCols + 1]).real();
    const int size = std::popcount(support);
    weight *= std::tgamma(size + 1) * std::tgamma(kCols - size + 1) *
              std::pow(volume * std::pow(rest, kRows), -half_);
    total_ += weight;
    for (size_t j = 0; j < kCols; ++j) {
      if ((support >> j & 1) == 0) continue;
      nonzero_[j] += weight;
      means_[j] += weight * table[j][kCols];
    }
  }

  double half_;
  std::array<std::array<Complex, kCols + kMostWidth>, kCols + kMostWidth> gram_{};
  double total_ = 0;
  std::array<double, kCols> nonzero_{};
  std::array<Complex, kCols> means_{};
};

TEST_CASE("a long walk gives the posterior that enumerating every support gives") {
  for (const bayes::Coefficient coefficient : {bayes::Coefficient{1, 1}, {2, 1}, {1, 2}}) {
    CAPTURE(coefficient.group);
    CAPTURE(coefficient.width);
    const Operator a = Operator(correlated(kRows, kCols, 0.9, coefficient.group == 2)).normalized();
    const Array& columns = a.dense().array();
    const Array b = random_array({kRows, coefficient.width, coefficient.group == 2}, 3);
    for (size_t col = 0; col < b.cols(); ++col) {
      for (size_t row = 0; row < kRows * coefficient.group; ++row)
        b.reals<double>()(row, col) += 9 * columns.reals<double>()(row, 1);
    }
    const Enumeration exact(columns, b, coefficient);
    bayes::Regression regression(a.columns(), coefficient, kCols);
    const Matrix<double> padded_b(b.reals<double>());
    regression.pose(padded_b);
    bayes::Averages found;
    CHECK(bayes::Walk(regression).run({2, 100}, 20'000, kCols, Random(0, Stream::search), found));
    for (size_t j = 0; j < kCols; ++j) {
      const size_t real = j * coefficient.group;
      const Complex mean(found.x(real, 0), coefficient.group == 2 ? found.x(real + 1, 0) : 0);
      CHECK(std::abs(found.nonzero[real] - exact.probability(j)) < 0.02);
      CHECK(std::abs(mean - exact.mean(j)) < 0.15);
    }
    CHECK(exact.probability(0) > 0.05);  // so there is doubt to get right
    CHECK(exact.probability(0) < 0.95);
  }
}

TEST_CASE("flips, in any order, leave the fit that a fresh start gives") {
  for (const bool complex : {false, true}) {
    const Operator a = Operator(correlated(30, 45, 0.8, complex)).normalized();
    const Matrix<double> b(random_array({30, 2, complex}, 4).reals<double>());
    bayes::Regression regression(a.columns(), {a.group(), 2}, 45);
    regression.pose(b);
    Vector<> ridges(45 * a.group());
    std::ranges::fill(ridges, 0.01);
    on_every_simd_target([&] {
      bayes::SupportFit walked;
      walked.refit(regression, {}, ridges);
      Random random(2, Stream::probes);
      for (size_t step = 0; step < 200; ++step)
        walked.flip(regression, random.below(45) * a.group(), ridges);
      std::vector<size_t> coefficients;
      for (size_t i = 0; i < walked.support.size(); i += a.group())
        coefficients.push_back(walked.support[i]);
      bayes::SupportFit fresh;
      fresh.refit(regression, coefficients, ridges);
      CHECK(walked.rest == doctest::Approx(fresh.rest).epsilon(1e-9));
      CHECK(walked.log_det == doctest::Approx(fresh.log_det).epsilon(1e-9));
      double worst = 0;
      for (size_t i = 0; i < fresh.support.size(); ++i) {
        worst = std::max({worst, std::abs(walked.x(i, 1) - fresh.x(i, 1)),
                          std::abs(walked.spreads[i] - fresh.spreads[i])});
      }
      CHECK(worst < 1e-8);
    });
  }
}

TEST_CASE("on coherent columns the sampler comes close to least squares on the true support") {
  for (const Array& a : {make_dictionary({.rows = 50, .cols = 100, .kind = "cosine"}),
                         correlated(40, 80, 0.9), correlated(40, 80, 0.9, true)}) {
    const Examples data = examples(a, {.nonzeros = 5, .snr = 40}, 20);
    const double bound = true_support_db(a, data);
    on_every_simd_target(
        [&] { CHECK(nmse_db(solve_with("mcmc", a, data.b).x, data.x) < bound + 3); });
    const Examples clean = examples(a, {.nonzeros = 5}, 10);
    const Solution exact = solve_with("mcmc", a, clean.b);
    CHECK(exact.converged());
    CHECK(nmse_db(exact.x, clean.x) < -200);
  }
}

TEST_CASE("the sampler fits b on columns that are dependent to the last digit") {
  const Array wide_blur(Layout{90, 100});
  for (size_t col = 0; col < 100; ++col) {
    for (size_t row = 0; row < 90; ++row) {
      const double lag = static_cast<double>(row) - static_cast<double>(col);
      wide_blur.reals<double>()(row, col) = std::exp(-lag * lag / 100);
    }
  }
  for (const double snr : {20.0, double{INFINITY}}) {
    const Examples data = examples(wide_blur, {.nonzeros = 3, .snr = snr}, 6);
    const Array x = solve_with("mcmc", wide_blur, data.b).x;
    CHECK(nmse_db(product(wide_blur, x), product(wide_blur, data.x)) < -std::min(snr + 5, 100.0));
    CHECK(nmse_db(x, data.x) < 3);
  }
}

}  // namespace
}  // namespace stela::test
