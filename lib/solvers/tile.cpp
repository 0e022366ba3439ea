#include "solvers/tile.hpp"

#include "linalg/unit_scale.hpp"
#include "linalg/vectors.hpp"

namespace stela {
namespace {

void read_columns(const Array& from, size_t first, size_t count, Matrix<double>& to) {
  to.reset(from.rows() * from.layout().group(), from ? count : 0);
  if (from) from.visit([&](auto reals) { copy(reals.columns(first, count), to.view()); });
}

}  // namespace

void Tile::load(const Batch& batch, size_t first, size_t count, size_t joint) {
  batch_ = &batch;
  first_ = first;
  read_columns(batch.b, first, count, b_);
  read_columns(batch.truth, first, count, truth_);
  read_columns(batch.start, first, count, start_);
  scales_.resize(count);
  for (size_t leader = 0; leader < count; leader += joint) {
    double largest = 0;
    for (size_t slot = leader; slot < leader + joint; ++slot) {
      largest = std::max(largest, Vectors<double>::max_norm(b_.column(slot), 1));
    }
    std::ranges::fill(std::span(scales_).subspan(leader, joint), unit_scale(largest));
  }
  for (size_t slot = 0; slot < count; ++slot) {
    for (Matrix<double>* matrix : {&b_, &truth_, &start_}) {
      if (matrix->cols() == 0) continue;
      const std::span column = matrix->column(slot);
      Vectors<double>::combine(scales_[slot], column, 0, column, column);
    }
  }
}

Observer Tile::observer() const {
  if (!batch_->observer) return {};
  return [this, unscaled = std::vector<double>()](size_t slot, size_t step,
                                                  std::span<const double> x) mutable {
    unscaled.resize(x.size());
    const double factor = 1 / scales_[slot];
    for (size_t j = 0; j < x.size(); ++j) unscaled[j] = x[j] * factor;
    batch_->observer(first_ + slot, step, unscaled);
  };
}

void Tile::store(size_t slot, std::span<const double> x, const Array& x_hat) const {
  const double factor = 1 / scales_[slot];
  x_hat.visit([&]<class T>(View<T> out) {
    const std::span column = out.column(first_ + slot);
    for (size_t j = 0; j < x.size(); ++j) column[j] = static_cast<T>(x[j] * factor + 0.0);  // no −0
  });
}

void Tile::store_probability(size_t slot, std::span<const double> probability) const {
  if (!wants_probability()) return;
  batch_->probability.visit(
      [&](auto out) { std::ranges::copy(probability, out.column(first_ + slot).begin()); });
}

size_t tile_size(size_t most, double bytes) {
  constexpr double kBytesPerThread = 256e6;
  return static_cast<size_t>(std::clamp(kBytesPerThread / bytes, 1.0, static_cast<double>(most)));
}

}  // namespace stela
