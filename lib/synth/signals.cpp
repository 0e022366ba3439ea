#include "synth/signals.hpp"

#include <cmath>
#include <format>
#include <numbers>
#include <numeric>
#include <utility>

#include "base/error.hpp"
#include "base/threads.hpp"

namespace stela {
namespace {

constexpr size_t kTile = 32;

/// The independent random sequences of one signal.
enum Part { kSignal, kNoise };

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
void draw_signal(const SignalModel& model, size_t group, Random random, std::span<T> x) {
  const size_t length = x.size() / group;
  const auto place = [&](size_t at) {
    draw_amplitude(model.amplitude, random, x.subspan(at * group, group));
  };
  std::fill(x.begin(), x.end(), T{});
  if (model.nonzeros) {
    for (const size_t at : random.sample(*model.nonzeros, length)) place(at);
    return;
  }
  const double sparsity = draw_from(model.sparsity, random);
  if (sparsity == 0) return;
  // Runs of zeros have geometric lengths, so a signal costs only as much as its nonzeros.
  const double run_scale = 1 / std::log1p(-sparsity);
  for (size_t at = 0;; ++at) {
    const double zeros = std::log(random.uniform()) * run_scale;
    if (zeros >= static_cast<double>(length - at)) return;
    at += static_cast<size_t>(zeros);
    place(at);
  }
}

/// E|ε|² = 10^(−SNR/10)·‖Ax‖²/M, shared equally by the parts of a complex entry.
template <class T>
void add_noise(const Range& snr, Random random, std::span<T> b) {
  if (std::isinf(snr.low)) return;
  const double energy = std::transform_reduce(b.begin(), b.end(), 0.0, std::plus(),
                                              [](double entry) { return entry * entry; });
  const double sigma = std::sqrt(energy / static_cast<double>(b.size())) *
                       std::pow(10.0, -draw_from(snr, random) / 20);
  for (T& entry : b) entry = static_cast<T>(entry + sigma * random.normal());
}

}  // namespace

SignalSource::SignalSource(Dictionary dictionary, const SignalModel& model, std::uint64_t seed,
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
        draw_signal(model_, dictionary_.group(), Random(seed_, stream_, first + col, kSignal),
                    signals.column(col));
      }
    });
  });
}

void SignalSource::measure(size_t first, const Array& x, const Array& b) const {
  b.visit([&]<class T>(View<T> measurements) {
    const PackedMatrix<T>& forward = dictionary_.forward<T>();
    parallel_blocks(measurements.cols, kTile, [&](size_t at, size_t size) {
      Matrix<T> tile(measurements.rows, size);
      forward.multiply(Matrix<T>(x.reals<T>().columns(at, size)), tile);
      for (size_t col = 0; col < size; ++col) {
        add_noise(model_.snr, Random(seed_, stream_, first + at + col, kNoise), tile.column(col));
      }
      copy(tile.view(), measurements.columns(at, size));
    });
  });
}

}  // namespace stela
