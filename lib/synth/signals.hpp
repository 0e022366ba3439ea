#pragma once

#include <cstdint>

#include "base/random.hpp"
#include "model/operator.hpp"
#include "synth/signal_model.hpp"

namespace stela {

/// Sparse signals and their noisy measurements, as columns.
struct Examples {
  Array x;
  Array b;
};

/// An endless, numbered sequence of signals. Signal i depends only on the seed, the stream and i,
/// and its x does not depend on the SNR. Signals are complex if the dictionary's group is 2.
/// Every call uses the thread pool.
class SignalSource {
 public:
  /// Throws a UsageError if the model does not fit the dictionary.
  SignalSource(Operator dictionary, const SignalModel& model, std::uint64_t seed, Stream stream);

  /// Signals `first` to `first + count - 1`.
  Examples draw(size_t first, size_t count, Precision precision) const;

  /// Fills the columns of x with the signals from number `first`.
  void draw_signals(size_t first, const Array& x) const;
  /// Fills b with Ax plus the noise of the signals from number `first`. x has b's element type.
  void measure(size_t first, const Array& x, const Array& b) const;

 private:
  /// The first of the signals that share a support with this one.
  size_t leader(size_t signal) const { return signal - signal % model_.joint; }

  Operator dictionary_;
  SignalModel model_;
  std::uint64_t seed_;
  Stream stream_;
};

}  // namespace stela
