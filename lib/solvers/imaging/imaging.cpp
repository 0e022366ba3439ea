#include "solvers/imaging/imaging.hpp"

#include <cfloat>
#include <cmath>
#include <utility>

#include "model/basis.hpp"
#include "solvers/imaging/descent.hpp"
#include "solvers/tile.hpp"

namespace stela {
namespace {

using imaging::Descent;
using imaging::Grid;

/// For each measurement, its power under random signals whose details double with each level.
std::vector<double> typical_powers(const imaging::Problem& problem) {
  constexpr size_t kProbes = 4;
  const Operator& a = problem.a;
  Matrix<float> signal(a.cols() * a.group(), 1);
  Matrix<float> image(a.rows() * a.group(), 1);
  const std::vector<Band> bands = problem.wavelets.bands();
  Random random(0, Stream::probes);
  std::vector<double> powers(a.rows());
  for (size_t probe = 0; probe < kProbes; ++probe) {
    const size_t levels = bands.back().level + 1;
    for (float& coefficient : signal.column(0)) coefficient = static_cast<float>(random.sign());
    for (const Band& band : bands) {
      const float size = std::ldexp(1.0F, -static_cast<int>(levels - band.level));
      for (size_t row = 0; row < band.rows(); ++row) {
        for (float& detail : problem.wavelets.row(&signal(0, 0), band, row)) detail *= size;
      }
    }
    problem.wavelets.synthesise(&signal(0, 0));
    a.apply<float>(signal, image);
    for (size_t i = 0; i < image.rows(); ++i) powers[i / a.group()] += image(i, 0) * image(i, 0);
  }
  return powers;
}

/// A tenth of the measurements, as reals. It spares the strongest fifth, such as low frequencies,
/// which nothing else could predict and whose errors would drown the others'.
std::vector<size_t> held_measurements(const imaging::Problem& problem) {
  const std::vector<double> powers = typical_powers(problem);
  std::vector<double> ranked = powers;
  const auto strongest = ranked.begin() + std::ssize(ranked) * 4 / 5;
  std::ranges::nth_element(ranked, strongest);
  Random random(0, Stream::folds);
  std::vector<size_t> held;
  for (size_t row = 0, group = problem.a.group(); row < powers.size(); ++row) {
    if (random.below(8) != 0 || powers[row] > *strongest) continue;
    for (size_t part = 0; part < group; ++part) held.push_back(row * group + part);
  }
  return held;
}

/// Halves λ until the held measurements are predicted no better.
class Search {
 public:
  Search(const imaging::Problem& problem, Grid grid, View<const float> b)
      : descent_(problem, grid, b),
        lambda_(descent_.large_lambda()),
        least_lambda_(FLT_EPSILON * lambda_) {}

  bool is_over() const { return misses_ == 2 || lambda_ < least_lambda_; }
  double error() const { return least_error_; }
  double lambda() const { return best_lambda_; }
  size_t steps() const { return descent_.steps(); }

  void try_next() {
    const double error = settle();
    ++misses_;
    if (best_.empty() || error < (1 - kLeastGain) * least_error_) {
      misses_ = 0;
      least_error_ = error;
      best_lambda_ = lambda_;
      best_.assign_range(descent_.x());
    }
    lambda_ /= 2;
  }

  void finish(std::span<double> x) { descent_.finish(best_lambda_, best_, x); }

 private:
  /// A change of the held error by less than this share may be the jitter of the shifts.
  static constexpr double kJitter = 0.03;
  /// Held measurements do not show how much noise the others let in, so a tie goes to the larger λ.
  static constexpr double kLeastGain = 0.01;

  double settle() {
    constexpr size_t kRoundSteps = 6;  // about as many as the momentum remembers
    constexpr size_t kMostRounds = 16;
    double error = INFINITY;
    for (size_t round = 0; round < kMostRounds; ++round) {
      const double before = std::exchange(error, descent_.advance(lambda_, kRoundSteps));
      if (std::abs(error - before) <= kJitter * error) break;
    }
    return error;
  }

  Descent descent_;
  double lambda_;
  double least_lambda_;
  size_t misses_ = 0;
  double least_error_ = INFINITY;
  double best_lambda_ = 0;
  std::vector<float> best_;
};

class Imaging final : public Method {
 public:
  Imaging(const Operator& a, const Basis& basis)
      : norm_(a.spectral_norm() > 0 ? a.spectral_norm() : 1),
        problem_{
            norm_ == 1 ? a : a.scaled(1 / norm_),
            wavelets_of<float>(is_wavelet(basis) ? basis : Basis{"db2", basis.shape}, a.group()),
            {},
            {}} {
    if (!is_wavelet(basis)) problem_.cosines = synthesis(basis, a.group() == 2);
    problem_.held = held_measurements(problem_);
  }

  void solve(const Batch& batch, const Array& x_hat, std::span<Outcome> outcomes) const override {
    for_each_tile(
        batch, 1, [&] { return Vector<>(problem_.a.cols() * problem_.a.group()); },
        [&](Vector<>& x, const Tile& tile) {
          tile.part_of(outcomes)[0] = recover(tile, x);
          tile.store(0, x, x_hat);
        });
  }

 private:
  /// A signal that was made sparse on the wavelet's own grid would be harmed by shifts. So both
  /// grids take the first steps, and the fixed one goes on for as long as it predicts better.
  Outcome recover(const Tile& tile, std::span<double> x) const {
    const Matrix<float> b(tile.b());
    Search shifting(problem_, Grid::shifting, b);
    Search fixed(problem_, Grid::fixed, b);
    while (!shifting.is_over()) {
      const bool contested = fixed.error() <= shifting.error() && !fixed.is_over();
      shifting.try_next();
      if (contested) fixed.try_next();
    }
    while (fixed.error() < shifting.error() && !fixed.is_over()) fixed.try_next();
    Search& winner = fixed.error() < shifting.error() ? fixed : shifting;
    winner.finish(x);
    for (double& sample : x) sample /= norm_;
    const size_t steps = fixed.steps() + shifting.steps();
    if (const Observer observer = tile.observer()) observer(0, 1, x);
    return {.method = "imaging",
            .lambda = winner.lambda() * norm_ / tile.scale(0),
            .iterations = steps,
            .status = Status::completed};
  }

  double norm_;
  imaging::Problem problem_;
};

}  // namespace

bool suits_imaging(const Operator& a, const Basis& basis, const SolverOptions& options) {
  constexpr size_t kFewest = 128;  // a tenth of fewer measurements cannot tell one λ from the next
  const bool plain = options.joint == 1 && !options.probability && !options.tol &&
                     !options.max_iterations && options.precision != Precision::f64;
  const bool is_image =
      std::ranges::count_if(basis.shape, [](size_t length) { return length > 1; }) > 1;
  return plain && std::min(a.rows(), a.cols()) >= kFewest &&
         (is_image || (is_wavelet(basis) && a.is_large()));
}

std::unique_ptr<Method> make_imaging(const Operator& a, const Basis& basis) {
  return std::make_unique<Imaging>(a, basis);
}

}  // namespace stela
