// Orthogonal matching pursuit (Pati, Rezaiifar and Krishnaprasad, 1993). It updates the
// correlations directly, and never forms the residual.

#include "solvers/omp/omp.hpp"

#include <cmath>
#include <format>

#include "base/error.hpp"
#include "linalg/gathered.hpp"
#include "linalg/vectors.hpp"
#include "model/dense_columns.hpp"
#include "model/proximal.hpp"
#include "solvers/omp/omp_basis.hpp"
#include "solvers/tile.hpp"

namespace stela {
namespace {

using V = Vectors<double>;

/// A correlation below this share of ‖b‖ is rounding error.
constexpr double kRounding = 1e-13;
/// Until the basis has so many columns, reading it takes too little time to plan ahead.
constexpr size_t kSmallBasis = 10;

struct Limits {
  size_t atoms = 0;
  std::optional<double> residual_norm;
};

class Pursuit {
 public:
  Pursuit(const Columns& a, const Limits& limits)
      : a_(a),
        limits_(limits),
        domain_(domain_of(a.group(), false)),
        basis_(a),
        inverse_norms_(a.cols()),
        eligible_(a.cols()),
        unprepared_(a.cols()),
        x_(a.cols()) {
    for (size_t j = 0; j < a.cols(); ++j)
      inverse_norms_[j] = a.norms()[j] > 0 ? 1 / a.norms()[j] : 0;
  }

  void solve(const Tile& tile, const Array& x_hat, std::span<Outcome> outcomes) {
    correlations_.reset(a_.cols(), tile.size());
    a_.correlate(column_list(tile.b()), column_list(correlations_.view()));
    for (size_t slot = 0; slot < tile.size(); ++slot) {
      outcomes[slot] = pursue(tile, slot);
      tile.store(slot, estimate(), x_hat);
    }
  }

 private:
  Outcome pursue(const Tile& tile, size_t slot) {
    const Observer observer = tile.observer();
    const std::span correlation = correlations_.column(slot);
    const double energy = V::dot(tile.b().column(slot), tile.b().column(slot));
    const double enough = std::pow(limits_.residual_norm.value_or(0) * tile.scale(slot), 2);
    std::ranges::copy(inverse_norms_, eligible_.begin());
    std::ranges::copy(inverse_norms_, unprepared_.begin());
    basis_.clear();
    projections_.clear();
    misfit_ = energy;

    size_t atoms = 0;
    while (atoms < limits_.atoms && (enough == 0 || misfit_ > enough)) {
      const Peak best = weighted_peak(correlation, eligible_, domain_);
      if (best.value <= kRounding * std::sqrt(energy)) break;
      if (!add_atom(best.coefficient * a_.group(), correlation)) continue;
      ++atoms;
      if (observer) observer(slot, atoms, estimate());
    }
    Outcome outcome{.method = "omp", .iterations = atoms, .status = Status::completed};
    if (limits_.residual_norm && misfit_ <= enough + kRounding * energy)
      outcome.status = Status::converged;
    return outcome;
  }

  /// False if it depends on those chosen before.
  bool add_atom(size_t first, std::span<double> correlation) {
    if (basis_.size() >= kSmallBasis && !basis_.is_prepared(first)) plan_ahead(correlation);
    for (size_t col = first; col < first + a_.group(); ++col) eligible_[col] = unprepared_[col] = 0;
    for (size_t col = first; col < first + a_.group(); ++col) {
      const Vector<>* const image = basis_.add(col);
      if (image == nullptr) return false;
      const double projection = correlation[col] / (*image)[col];
      V::combine(1, correlation, -projection, *image, correlation);
      misfit_ -= projection * projection;
      projections_.push_back(projection);
    }
    return true;
  }

  /// The atoms that correlate best now are likely to be chosen soon.
  void plan_ahead(std::span<const double> correlation) {
    std::array<size_t, 4> likely{};
    for (size_t k = 0; k < likely.size();) {
      const size_t first =
          a_.group() * weighted_peak(correlation, unprepared_, domain_).coefficient;
      for (size_t col = first; col < first + a_.group(); ++col) {
        likely[k++] = col;
        unprepared_[col] = 0;
      }
    }
    basis_.prepare(likely);
  }

  const Vector<>& estimate() {
    x_.reset(a_.cols());
    basis_.solve(projections_, x_);
    return x_;
  }

  const Columns& a_;
  Limits limits_;
  Domain domain_;
  OmpBasis basis_;
  Vector<> inverse_norms_;
  Vector<> eligible_;    // the same, but zero for the atoms that have been tried
  Vector<> unprepared_;  // and also for those that the basis has prepared
  Vector<> x_;
  Matrix<double> correlations_;      // Aᵀ·residual
  std::vector<double> projections_;  // Qᵀb
  double misfit_ = 0;                // ‖residual‖²
};

class Omp final : public Method {
 public:
  Omp(const Dictionary& dictionary, const Limits& limits)
      : dictionary_(dictionary), a_(dictionary.matrix(), dictionary.group()), limits_(limits) {}

  void solve(const Batch& batch, const Array& x_hat, std::span<Outcome> outcomes) const override {
    constexpr size_t kTile = 32;
    for_each_tile(
        batch, kTile, [&] { return Pursuit(a_, limits_); },
        [&](Pursuit& pursuit, const Tile& tile) {
          pursuit.solve(tile, x_hat, tile.part_of(outcomes));
        });
  }

 private:
  Dictionary dictionary_;  // owns the entries of a_
  DenseColumns a_;
  Limits limits_;
};

}  // namespace

std::unique_ptr<Method> make_omp(const Dictionary& dictionary, const SolverOptions& options) {
  const size_t most = std::min(dictionary.rows(), dictionary.cols());
  if (options.nonzeros > most) {
    throw UsageError(
        std::format("--nonzeros is {} but a {} dictionary has at most {} independent columns",
                    *options.nonzeros, dictionary.array().layout().shape(), most));
  }
  Limits limits{options.nonzeros.value_or(most), std::nullopt};
  if (options.noise) {
    limits.residual_norm = *options.noise * std::sqrt(static_cast<double>(dictionary.rows()));
  }
  return std::make_unique<Omp>(dictionary, limits);
}

SolverEntry omp_solver() {
  using enum Option;
  return {.name = "omp",
          .needs = Offer::dense,
          .accepts = {nonzeros, noise},
          .check =
              [](const SolverOptions& options) {
                if (options.nonzeros || options.noise) return;
                throw UsageError("omp needs to know when to stop; give --nonzeros or --noise");
              },
          .make = [](const Operator& a,
                     const SolverOptions& options) { return make_omp(a.dense(), options); }};
}

}  // namespace stela
