#include "solvers/bayes/signal.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "linalg/factor.hpp"
#include "linalg/vectors.hpp"

namespace stela::bayes {
namespace {

/// The first `cols` columns of these reals as a plain array.
template <class T>
Array plain(View<const T> reals, size_t cols, size_t group) {
  Array array(Layout{reals.rows / group, cols, group == 2});
  copy(reals.columns(0, cols), array.reals<double>());
  return array;
}

}  // namespace

double energy_of(View<const double> matrix) {
  double sum = 0;
  for (size_t col = 0; col < matrix.cols; ++col)
    sum += Vectors<double>::dot(matrix.column(col), matrix.column(col));
  return sum;
}

Model::Model(const Operator& given, const SolverOptions& options)
    : a(given.normalized()),
      coefficient{given.group(), options.joint, options.nonneg},
      columns(options.nonneg ? options.joint : std::min(options.joint, given.rows())) {
  for (const double scale : given.scales())
    inverse_scales.insert(inverse_scales.end(), given.group(), scale > DBL_MIN ? 1 / scale : 0);
}

void Signal::load(const Model& model, const Tile& tile, size_t first_slot) {
  model_ = &model;
  tile_ = &tile;
  first_slot_ = first_slot;
  given_ = tile.b().columns(first_slot, model.coefficient.width);
  basis_ = {};
  if (model.columns == given_.cols) return;

  root_.reset(given_.rows, model.columns);
  const Factors factors =
      singular_factors(plain(given_, given_.cols, model.a.group()), DBL_EPSILON);
  if (factors.values.empty()) {
    basis_ = Array::zeros({1, given_.cols, model.a.group() == 2});
    return;
  }
  copy(scale_columns(factors.u, factors.values).reals<double>(), root_.view());
  basis_ = adjoint_of(factors.v);
}

template <class T, class Take>
void Signal::restore(View<const T> x, const Take& take) const {
  std::vector<double> column(x.rows);
  const auto unscale = [&](auto snapshots) {
    const double least = model_->coefficient.nonneg ? 0 : -INFINITY;
    for (size_t col = 0; col < snapshots.cols; ++col) {
      std::ranges::transform(
          snapshots.column(col), model_->inverse_scales, column.begin(),
          [=](double entry, double factor) { return std::max(entry, least) * factor; });
      take(first_slot_ + col, column);
    }
  };
  if (!basis_) return unscale(x);
  unscale(product(plain(x, basis_.rows(), model_->a.group()), basis_).template reals<double>());
}

template <class T>
void Signal::show(const Observer& observer, size_t step, View<const T> x) const {
  restore(x, [&](size_t slot, std::span<const double> column) { observer(slot, step, column); });
}

template <class T>
void Signal::store(View<const T> x, std::span<const T> nonzero, const Array& x_hat) const {
  std::vector<double> chances(tile_->wants_probability() ? model_->a.cols() : 0);
  for (size_t j = 0; j < chances.size(); ++j) {
    const size_t real = j * model_->coefficient.group;
    chances[j] = model_->inverse_scales[real] > 0 ? std::min<double>(nonzero[real], 1) : 0;
  }
  restore(x, [&](size_t slot, std::span<const double> column) {
    tile_->store(slot, column, x_hat);
    tile_->store_probability(slot, chances);
  });
}

void Signal::report(Outcome outcome, double noise, std::span<Outcome> outcomes) const {
  outcome.noise =
      std::sqrt(noise * static_cast<double>(model_->coefficient.group)) / tile_->scale(first_slot_);
  std::ranges::fill(tile_->part_of(outcomes).subspan(first_slot_, given_.cols), outcome);
}

template void Signal::show(const Observer&, size_t, View<const float>) const;
template void Signal::show(const Observer&, size_t, View<const double>) const;
template void Signal::store(View<const float>, std::span<const float>, const Array&) const;
template void Signal::store(View<const double>, std::span<const double>, const Array&) const;

}  // namespace stela::bayes
