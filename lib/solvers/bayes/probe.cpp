#include <algorithm>
#include <cmath>

#include "solvers/bayes/engines.hpp"
#include "synth/signals.hpp"

namespace stela::bayes {
namespace {

constexpr double kSnr = 40;
/// VAMP rests on averages over the nonzeros, and with fewer than these it often goes astray.
constexpr double kLeastNonzeros = 8;
/// A signal fails if its error is this many times what least squares on the true support would
/// leave if the columns were orthogonal.
constexpr double kMostLoss = 10;
constexpr double kMostFailures = 0.02;

/// About two thirds of the nonzeros that ℓ₁ can recover (Donoho and Tanner, 2009).
double nonzeros_for(size_t rank, size_t cols) {
  const auto measurements = static_cast<double>(std::min(rank, cols));
  return measurements / (3 + 3 * std::log(static_cast<double>(cols) / measurements));
}

}  // namespace

bool passes_probe(const Operator& a) {
  if (!a.offers(Offer::spectrum) || (a.is_large() && !a.has_orthogonal_rows())) return false;
  if (nonzeros_for(a.rows(), a.cols()) < kLeastNonzeros) return false;
  const Operator& unit = a.normalized();
  const size_t rank = unit.spectrum<float>().values().size() / a.group();
  if (rank == 0 || nonzeros_for(rank, a.cols()) < kLeastNonzeros) return false;
  const double nonzeros = std::round(nonzeros_for(rank, a.cols()));

  // Long signals vary less, so fewer will do.
  const size_t count = std::min<size_t>(divide_up(16'000, rank), 256);
  const SignalModel model{.nonzeros = static_cast<size_t>(nonzeros), .snr = kSnr};
  const Examples probe =
      SignalSource(unit, model, 0, Stream::probes).draw(0, count, Precision::f32);
  const Array estimate(Layout{a.cols(), count, a.group() == 2});
  std::vector<Outcome> outcomes(count);
  SolverOptions options;
  options.max_iterations = 50;
  make_vamp(a, options)->solve({probe.b, {}, {}, {}}, estimate, outcomes);

  const double ideal = std::pow(10, -kSnr / 10) * nonzeros / static_cast<double>(a.rows());
  size_t failures = 0;
  for (size_t col = 0; col < count; ++col) {
    double error = 0;
    double energy = 0;
    for (size_t row = 0; row < a.cols() * a.group(); ++row) {
      const double scale = a.scales()[row / a.group()];
      const double truth = scale > 0 ? probe.x.reals<float>()(row, col) : 0;
      error += std::pow(estimate.reals<double>()(row, col) * scale - truth, 2);
      energy += truth * truth;
    }
    failures +=
        outcomes[col].status == Status::unconverged || !(error <= kMostLoss * ideal * energy);
  }
  return static_cast<double>(failures) <= kMostFailures * static_cast<double>(count);
}

}  // namespace stela::bayes
