// Orthogonal matching pursuit (Pati, Rezaiifar and Krishnaprasad, 1993). With the chosen atoms
// factored as Q·R, it keeps only AᵀQ, and so never forms the residual.

#include "solvers/omp.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/error.hpp"
#include "linalg/columns.hpp"
#include "linalg/gathered.hpp"
#include "linalg/proximal.hpp"
#include "linalg/vectors.hpp"
#include "solvers/tile.hpp"

namespace stela {
namespace {

using V = Vectors<double>;

/// A correlation below this share of ‖b‖ is rounding error.
constexpr double kRounding = 1e-13;
/// An atom with less than this share of its energy outside the others' span depends on them.
constexpr double kDependent = 1e-13;

struct Limits {
  size_t atoms = 0;
  std::optional<double> residual_norm;
};

class Pursuit {
 public:
  Pursuit(const Columns& a, const Limits& limits)
      : a_(a),
        limits_(limits),
        inverse_norms_(a.cols()),
        eligible_(a.cols()),
        scratch_(a.cols()),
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
    const Domain domain = domain_of(a_.group(), false);
    const double energy = V::dot(tile.b().column(slot), tile.b().column(slot));
    const double enough = std::pow(limits_.residual_norm.value_or(0) * tile.scale(slot), 2);
    std::ranges::copy(inverse_norms_, eligible_.begin());
    chosen_.clear();
    projections_.clear();
    misfit_ = energy;

    size_t atoms = 0;
    while (atoms < limits_.atoms && (enough == 0 || misfit_ > enough)) {
      const Peak best = weighted_peak(correlation, eligible_, domain);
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
    std::fill_n(&eligible_[first], a_.group(), 0);
    for (size_t col = first; col < first + a_.group(); ++col) {
      if (!add_column(col, correlation)) return false;
    }
    return true;
  }

  /// One step of Gram-Schmidt, seen through Aᵀ.
  bool add_column(size_t col, std::span<double> correlation) {
    const size_t k = chosen_.size();
    if (images_.size() == k) images_.emplace_back(a_.cols());
    terms_.resize(k + 1);
    factors_.resize(k + 1);
    const double square = a_.norms()[col] * a_.norms()[col];
    double outside = square;
    for (size_t i = 0; i < k; ++i) {
      terms_[i] = images_[i].begin();
      factors_[i] = -terms_[i][col];
      outside -= factors_[i] * factors_[i];
    }
    if (outside <= kDependent * square) return false;
    terms_[k] = a_.gram_column(col, scratch_);
    factors_[k] = 1;
    const double inverse_pivot = 1 / std::sqrt(outside);
    for (double& factor : factors_) factor *= inverse_pivot;
    linear_combination(terms_, factors_, {images_[k].begin(), padded<double>(a_.cols())});

    const double projection = correlation[col] * inverse_pivot;
    V::combine(1, correlation, -projection, images_[k], correlation);
    misfit_ -= projection * projection;
    chosen_.push_back(col);
    projections_.push_back(projection);
    return true;
  }

  /// Solves R·x = Qᵀb. Row i of R is the chosen entries of Aᵀqᵢ.
  const Vector<>& estimate() {
    x_.reset(a_.cols());
    for (size_t i = chosen_.size(); i-- > 0;) {
      const double* const row = images_[i].begin();
      double sum = projections_[i];
      for (size_t k = chosen_.size() - 1; k > i; --k) sum -= row[chosen_[k]] * x_[chosen_[k]];
      x_[chosen_[i]] = sum / row[chosen_[i]];
    }
    return x_;
  }

  const Columns& a_;
  Limits limits_;
  Vector<> inverse_norms_;
  Vector<> eligible_;  // the same, but zero for the atoms that have been tried
  Vector<> scratch_;
  Vector<> x_;
  Matrix<double> correlations_;      // Aᵀ·residual
  std::vector<Vector<>> images_;     // Aᵀqᵢ
  std::vector<double> projections_;  // qᵢᵀb
  std::vector<size_t> chosen_;
  std::vector<const double*> terms_;
  std::vector<double> factors_;
  double misfit_ = 0;  // ‖residual‖²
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
  Columns a_;
  Limits limits_;
};

}  // namespace

std::unique_ptr<Method> make_omp(const Dictionary& dictionary, const SolverOptions& options) {
  const size_t most = std::min(dictionary.rows(), dictionary.cols());
  if (options.nonzeros > most) {
    throw UsageError(
        fmt::format("--nonzeros is {} but a {} dictionary has at most {} independent columns",
                    *options.nonzeros, dictionary.array().layout().shape(), most));
  }
  Limits limits{options.nonzeros.value_or(most), std::nullopt};
  if (options.noise) {
    limits.residual_norm = *options.noise * std::sqrt(static_cast<double>(dictionary.rows()));
  }
  return std::make_unique<Omp>(dictionary, limits);
}

}  // namespace stela
