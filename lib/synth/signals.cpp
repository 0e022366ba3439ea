#include "synth/signals.hpp"

#include <cmath>
#include <format>
#include <numbers>
#include <numeric>
#include <utility>

#include "base/error.hpp"
#include "base/threads.hpp"
#include "linalg/unit_scale.hpp"

namespace stela {
namespace {

constexpr size_t kTile = 32;

/// The independent random sequences of one signal.
enum Part { kSignal, kNoise, kSharedSupport, kSharedSnr };

/// Always takes one number, so that what follows does not depend on whether this is a true range.
double draw_from(const Range& range, Random& random) {
  const double position = random.uniform();
  return range.low == range.high ? range.low : std::lerp(range.low, range.high, position);
}

template <class T>
void draw_amplitude(Amplitude law, Random& random, std::span<T> coefficient) {
  if (law == Amplitude::positive) {
    coefficient[0] = static_cast<T>(std::abs(random.normal()));
  } else if (coefficient.size() == 1) {
    coefficient[0] = static_cast<T>(law == Amplitude::sign ? random.sign() : random.normal());
  } else {
    const double real = random.normal();
    const double imaginary = random.normal();
    const double norm = law == Amplitude::sign ? std::hypot(real, imaginary) : std::numbers::sqrt2;
    coefficient[0] = static_cast<T>(real / norm);
    coefficient[1] = static_cast<T>(imaginary / norm);
  }
}

template <class T>
void draw_signal(const SignalModel& model, size_t group, Random& support, Random& amplitudes,
                 std::span<T> x) {
  const size_t length = x.size() / group;
  const auto place = [&](size_t at) {
    draw_amplitude(model.amplitude, amplitudes, x.subspan(at * group, group));
  };
  std::fill(x.begin(), x.end(), T{});
  if (model.nonzeros) {
    for (const size_t at : support.sample(*model.nonzeros, length)) place(at);
    return;
  }
  const double sparsity = draw_from(model.sparsity, support);
  if (sparsity == 0) return;
  // Runs of zeros have geometric lengths, so a signal costs only as much as its nonzeros.
  const double run_scale = 1 / std::log1p(-sparsity);
  for (size_t at = 0;; ++at) {
    const double zeros = std::log(support.uniform()) * run_scale;
    if (zeros >= static_cast<double>(length - at)) return;
    at += static_cast<size_t>(zeros);
    place(at);
  }
}

/// E|ε|² = 10^(−SNR/10)·‖Ax‖²/M, shared equally by the parts of a complex entry.
template <class T>
void add_noise(double snr, Random& random, std::span<T> b) {
  if (std::isinf(snr)) return;
  const auto reals = static_cast<double>(b.size());
  double largest = 0;
  for (const double entry : b) largest = std::max(largest, std::abs(entry));
  const double unit = unit_scale(largest);
  const double energy = std::transform_reduce(b.begin(), b.end(), 0.0, std::plus(), [&](T entry) {
    return (entry * unit) * (entry * unit);
  });
  const double sigma = std::sqrt(energy / reals) * std::pow(10.0, -snr / 20) / unit;
  for (T& entry : b) entry = static_cast<T>(entry + sigma * random.normal());
}

}  // namespace

SignalSource::SignalSource(Operator dictionary, const SignalModel& model, std::uint64_t seed,
                           Stream stream)
    : dictionary_(std::move(dictionary)), model_(model), seed_(seed), stream_(stream) {
  check_signal_model(model);
  if (model.nonzeros > dictionary_.cols()) {
    throw UsageError(std::format("--nonzeros {} is more than the dictionary's {} columns",
                                 *model.nonzeros, dictionary_.cols()));
  }
}

Examples SignalSource::draw(size_t first, size_t count, Precision precision) const {
  const bool complex = dictionary_.group() == 2;
  Examples examples{Array(Layout{dictionary_.cols(), count, complex, precision}),
                    Array(Layout{dictionary_.rows(), count, complex, precision})};
  parallel_blocks(count, kTile, [&](size_t at, size_t size) {
    const Array x = examples.x.columns(at, size);
    draw_signals(first + at, x);
    measure(first + at, x, examples.b.columns(at, size));
  });
  return examples;
}

void SignalSource::draw_signals(size_t first, const Array& x) const {
  x.visit([&](auto signals) {
    parallel_blocks(signals.cols, kTile, [&](size_t at, size_t size) {
      for (size_t col = at; col < at + size; ++col) {
        Random own(seed_, stream_, first + col, kSignal);
        Random shared(seed_, stream_, leader(first + col), kSharedSupport);
        draw_signal(model_, dictionary_.group(), model_.joint > 1 ? shared : own, own,
                    signals.column(col));
      }
    });
  });
}

void SignalSource::measure(size_t first, const Array& x, const Array& b) const {
  b.visit([&]<class T>(View<T> measurements) {
    parallel_blocks(measurements.cols, kTile, [&](size_t at, size_t size) {
      Matrix<T> tile(measurements.rows, size);
      dictionary_.apply<T>(Matrix<T>(x.reals<T>().columns(at, size)), tile);
      for (size_t col = 0; col < size; ++col) {
        Random own(seed_, stream_, first + at + col, kNoise);
        Random shared(seed_, stream_, leader(first + at + col), kSharedSnr);
        add_noise(draw_from(model_.snr, model_.joint > 1 ? shared : own), own, tile.column(col));
      }
      copy(tile.view(), measurements.columns(at, size));
    });
  });
}

}  // namespace stela
