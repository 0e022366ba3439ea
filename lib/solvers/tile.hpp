#pragma once

#include <atomic>
#include <vector>

#include "base/threads.hpp"
#include "solvers/method.hpp"

namespace stela {

/// A few signals of a batch as float64 reals. Each is scaled by a power of two, which is exact, so
/// that its measurements are of order one and no square overflows. Signals that share a
/// support share that scale.
class Tile {
 public:
  void load(const Batch& batch, size_t first, size_t count, size_t joint = 1);

  /// Where it starts in the batch.
  size_t first() const { return first_; }
  size_t size() const { return scales_.size(); }
  /// Its share of something that has an entry for each signal of the batch.
  template <class T>
  std::span<T> part_of(std::span<T> whole) const {
    return whole.subspan(first_, size());
  }
  View<const double> b() const { return b_; }
  /// These two have no columns if the batch has none.
  View<const double> truth() const { return truth_; }
  View<const double> start() const { return start_; }
  /// The tile's units over the user's.
  double scale(size_t slot) const { return scales_[slot]; }

  /// The batch's observer, if any, taking slots and the tile's units.
  Observer observer() const;
  void store(size_t slot, std::span<const double> x, const Array& x_hat) const;
  bool wants_probability() const { return static_cast<bool>(batch_->probability); }
  /// An entry for each coefficient. It does nothing unless wants_probability().
  void store_probability(size_t slot, std::span<const double> probability) const;

 private:
  const Batch* batch_ = nullptr;
  size_t first_ = 0;
  std::vector<double> scales_;
  Matrix<double> b_;
  Matrix<double> truth_;
  Matrix<double> start_;
};

/// Tiles of at most `most` signals, in whole groups of `joint`; but at least one group.
struct Tiling {
  Tiling(size_t most_signals, size_t joint_signals = 1)
      : most(most_signals), joint(joint_signals) {}

  size_t most;
  size_t joint;
};

/// Goes through a batch in tiles. Each thread calls make_worker() once, so that its storage serves
/// many tiles, and then work(worker, tile). The tiles depend on the number of threads, so a
/// signal's result must be the same in any of them.
template <class MakeWorker, class Work>
void for_each_tile(const Batch& batch, Tiling tiling, const MakeWorker& make_worker,
                   const Work& work) {
  const size_t count = batch.b.cols();
  const size_t groups =
      std::min(divide_up(count / tiling.joint, threads()), tiling.most / tiling.joint);
  const size_t size = std::max<size_t>(groups, 1) * tiling.joint;
  std::atomic<size_t> next = 0;
  parallel_for(std::min(threads(), divide_up(count, size)), [&](size_t) {
    auto worker = make_worker();
    Tile tile;
    for (size_t first = next.fetch_add(size); first < count; first = next.fetch_add(size)) {
      tile.load(batch, first, std::min(size, count - first), tiling.joint);
      work(worker, tile);
    }
  });
}

/// The tile size, up to `most`, for a worker that needs `bytes` for each signal.
size_t tile_size(size_t most, double bytes);

}  // namespace stela
