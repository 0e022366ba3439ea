// The two cases in which `auto` has no use for a prior: the data settle every coefficient, or they
// are too few to tell noise from signal, and the posterior mean would only hedge.

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "solvers/bayes/engines.hpp"
#include "solvers/bayes/vamp_engine.hpp"

namespace stela::bayes {
namespace {

/// So few rows cannot show noise: any A, and one with independent columns.
constexpr size_t kFewRows = 4;
constexpr size_t kFewRowsIfTall = 8;
/// Up to here, a square system is taken to be exact unless b speaks against that. A larger one is
/// more likely a signal to clean, which may be all noise.
constexpr size_t kSmallSquare = 64;
/// The log of the odds that count as speaking against it (Kass and Raftery's "very strong").
constexpr double kStrongEvidence = 5;
/// So many standard errors from zero, a coefficient owes next to nothing to the prior.
constexpr double kStandardErrors = 5;

/// The mean square of each coefficient's reals.
std::vector<double> row_powers(View<const double> x, const Coefficient& coefficient) {
  std::vector<double> powers(x.rows / coefficient.group);
  for (size_t col = 0; col < x.cols; ++col) {
    for (size_t row = 0; row < x.rows; ++row)
      powers[row / coefficient.group] += x(row, col) * x(row, col) / coefficient.reals();
  }
  return powers;
}

/// Twice the log likelihood of one real each, if they are Gaussian with one variance.
double as_one_gaussian(std::span<const double> powers) {
  const auto count = static_cast<double>(powers.size());
  return -count * std::log(std::accumulate(powers.begin(), powers.end(), DBL_MIN) / count);
}

/// The log odds that a few entries of the exact x stand on a floor, against x being Gaussian.
double evidence_of_sparsity(std::vector<double> powers, double reals) {
  std::ranges::sort(powers);
  const std::span all(powers);
  double log_choices = 0;
  double best = 0;
  for (size_t few = 1; few <= all.size() / 2; ++few) {
    log_choices += std::log(static_cast<double>(all.size() - few + 1) / static_cast<double>(few));
    const double gain = as_one_gaussian(all.last(few)) +
                        as_one_gaussian(all.first(all.size() - few)) - as_one_gaussian(all);
    best = std::max(best, reals / 2 * gain - log_choices);
  }
  return best;
}

/// The log odds that the weak directions of A hold noise, against a Gaussian x and none.
double evidence_of_noise(std::span<const double> y_powers, std::span<const double> s,
                         double reals) {
  const size_t group = s.size() / y_powers.size();
  const auto likelihood = [&](double noise) {
    std::vector<double> whitened;
    double log_det = 0;
    for (size_t i = 0; i < y_powers.size(); ++i) {
      const double variance = s[i * group] * s[i * group] + noise;
      whitened.push_back(y_powers[i] / variance);
      log_det += std::log(variance);
    }
    return reals / 2 * (as_one_gaussian(whitened) - log_det);
  };
  double best = likelihood(0);
  for (const double value : s) best = std::max(best, likelihood(value * value));
  return best - likelihood(0);
}

class LeastSquares final : public Method {
 public:
  LeastSquares(const Operator& a, const SolverOptions& options)
      : model_(a, options), s_(model_.a.spectrum<double>().values()) {
    const auto zero_columns = static_cast<size_t>(std::ranges::count(model_.inverse_scales, 0));
    independent_ = !s_.empty() && s_.size() + zero_columns == model_.inverse_scales.size();
    has_few_rows_ = independent_ ? a.rows() <= kFewRowsIfTall
                                 : a.rows() <= kFewRows && options.joint == 1 && !s_.empty();
    if (has_few_rows_) sampler_ = make_mcmc(a, options);
    if (!independent_) return;
    Matrix<double> identity(s_.size(), s_.size());
    for (size_t i = 0; i < s_.size(); ++i) identity(i, i) = 1;
    Matrix<double> inverse(model_.inverse_scales.size(), s_.size());
    least_norm_fit(model_.a, identity, inverse);
    amplifications_ = row_powers(inverse, {a.group()});
  }

  void solve(const Batch& batch, const Array& x_hat, std::span<Outcome> outcomes) const override {
    if (!independent_ && !has_few_rows_) {
      std::ranges::fill(outcomes, kDeclined);
      return;
    }
    // Of many exact solutions, it takes the nearest to the posterior mean. And where a row is to
    // spare, b may have noise, so only the sampler can say what is nonzero.
    const bool doubts = has_few_rows_ && s_.size() < model_.a.rows() * model_.a.group();
    if (!independent_ || (doubts && batch.probability))
      sampler_->solve({batch.b, {}, {}, {}, batch.probability}, x_hat, outcomes);
    for_each_tile(
        {batch.b,
         {},
         independent_ ? Array() : x_hat,
         batch.observer,
         doubts ? Array() : batch.probability},
        {1, model_.coefficient.width}, [] { return Signal(); },
        [&](Signal& signal, const Tile& tile) { solve(signal, tile, x_hat, outcomes); });
  }

 private:
  static constexpr Outcome kDeclined{.method = "least-squares", .cause = "it needs a prior"};

  struct Fit {
    Matrix<double> x;
    std::vector<double> x_powers;
    std::vector<double> y_powers;  ///< of Uᵀb
    double noise = NAN;            ///< unknown where no row is to spare
  };

  void solve(Signal& signal, const Tile& tile, const Array& x_hat,
             std::span<Outcome> outcomes) const {
    signal.load(model_, tile, 0);
    const Fit found = fit(signal.b(), tile.start());
    const double rounding =
        100 * DBL_EPSILON * s_.front() / s_.back() * std::sqrt(std::ranges::max(found.x_powers));
    bool stands =
        has_few_rows_ || (std::isnan(found.noise) ? looks_exact(found) : is_settled(found));
    for (size_t col = 0; model_.coefficient.nonneg && col < found.x.cols(); ++col)
      stands = stands && std::ranges::min(found.x.column(col)) >= -rounding;
    if (!stands) return signal.report(kDeclined, found.noise, outcomes);

    std::vector<double> nonzero;
    for (const double power : found.x_powers)
      nonzero.insert(nonzero.end(), model_.a.group(), power > rounding * rounding ? 1 : 0);
    if (const Observer observer = tile.observer()) signal.show<double>(observer, 1, found.x);
    signal.store<double>(found.x, nonzero, x_hat);
    signal.report({.method = "least-squares", .iterations = 1, .status = Status::converged},
                  found.noise, outcomes);
  }

  /// `start` is in the units of the given columns, and may have none.
  Fit fit(View<const double> b, View<const double> start) const {
    Matrix<double> x(model_.inverse_scales.size(), b.cols);
    for (size_t row = 0; start.cols > 0 && row < x.rows(); ++row) {
      if (model_.inverse_scales[row] > 0) x(row, 0) = start(row, 0) / model_.inverse_scales[row];
    }
    Matrix<double> residual(b.rows, b.cols);
    Matrix<double> y(s_.size(), b.cols);
    Matrix<double> step(x.rows(), b.cols);
    const auto improve = [&] {
      model_.a.apply<double>(x, residual, b, -1);
      model_.a.spectrum<double>().project(residual, y);
      least_norm_fit(model_.a, y, step);
      for (size_t col = 0; col < b.cols; ++col)
        std::ranges::transform(x.column(col), step.column(col), &x(0, col), std::minus());
    };
    Fit found;
    improve();
    found.y_powers = row_powers(y, model_.coefficient);
    improve();  // for the digits that the factorisation lost
    found.x_powers = row_powers(x, model_.coefficient);
    found.x = std::move(x);
    if (const size_t spare = (b.rows - s_.size()) * model_.coefficient.width; spare > 0)
      found.noise = energy_of(residual) / static_cast<double>(spare);
    return found;
  }

  bool is_settled(const Fit& found) const {
    const double least = kStandardErrors * kStandardErrors * found.noise;
    return std::ranges::equal(found.x_powers, amplifications_,
                              [&](double power, double factor) { return power >= least * factor; });
  }

  bool looks_exact(const Fit& found) const {
    const double reals = model_.coefficient.reals();
    return evidence_of_sparsity(found.x_powers, reals) < kStrongEvidence &&
           evidence_of_noise(found.y_powers, s_, reals) < kStrongEvidence;
  }

  Model model_;
  std::span<const double> s_;
  bool independent_ = false;
  bool has_few_rows_ = false;
  std::vector<double> amplifications_;  // the variance of each coefficient over that of the noise
  std::unique_ptr<Method> sampler_;
};

}  // namespace

bool may_need_no_prior(const Operator& a) {
  const auto columns = static_cast<size_t>(
      std::ranges::count_if(a.scales(), [](double scale) { return scale > 0; }));
  return !a.is_large() && a.offers(Offer::spectrum) &&
         (a.rows() <= kFewRows || a.rows() > columns ||
          (a.rows() == columns && columns <= kSmallSquare));
}

std::unique_ptr<Method> make_least_squares(const Operator& a, const SolverOptions& options) {
  return std::make_unique<LeastSquares>(a, options);
}

}  // namespace stela::bayes
