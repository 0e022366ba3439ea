#include "linalg/fft.hpp"

#include <fftw3.h>

#include <cmath>
#include <mutex>
#include <numbers>

namespace stela {
namespace {

using std::numbers::pi;

/// From here a line outgrows the L2 cache, which FFTW's unmeasured plans handle poorly.
constexpr size_t kLong = 1 << 15;

std::mutex planner;  // FFTW's is not thread-safe

template <class T>
struct Fftw;
template <>
struct Fftw<double> {
  using Complex = fftw_complex;
  using Plan = fftw_plan;
  static constexpr auto plan = fftw_plan_dft_1d;
  static constexpr auto execute = fftw_execute_dft;
  static constexpr auto destroy = fftw_destroy_plan;
};
template <>
struct Fftw<float> {
  using Complex = fftwf_complex;
  using Plan = fftwf_plan;
  static constexpr auto plan = fftwf_plan_dft_1d;
  static constexpr auto execute = fftwf_execute_dft;
  static constexpr auto destroy = fftwf_destroy_plan;
};

/// Only FFTW_ESTIMATE gives the same plan, and so the same bits, every time.
template <class T>
std::shared_ptr<void> make_plan(size_t length, Direction direction) {
  using Api = Fftw<T>;
  const Scratch<T> in(2 * length);
  const Scratch<T> out(2 * length);
  const std::scoped_lock lock(planner);
  return {Api::plan(static_cast<int>(length), reinterpret_cast<Api::Complex*>(in.begin()),
                    reinterpret_cast<Api::Complex*>(out.begin()),
                    direction == Direction::forward ? FFTW_FORWARD : FFTW_BACKWARD, FFTW_ESTIMATE),
          [](Api::Plan plan) {
            const std::scoped_lock own_lock(planner);
            Api::destroy(plan);
          }};
}

size_t divisor_near_root(size_t length) {
  auto divisor = static_cast<size_t>(std::sqrt(static_cast<double>(length)));
  while (length % divisor != 0) --divisor;
  return divisor;
}

/// exp(i·angle·k) for k below `count`, from two short tables: sines would cost more than an FFT.
class Phases {
 public:
  Phases(double angle, size_t count) {
    for (size_t k = 0; k < std::min(count, kFine); ++k) fine_.push_back(std::polar(1.0, angle * k));
    for (size_t k = 0; k < count; k += kFine) coarse_.push_back(std::polar(1.0, angle * k));
  }
  std::complex<double> operator[](size_t k) const {
    return times(coarse_[k / kFine], fine_[k % kFine]);
  }

 private:
  static constexpr size_t kFine = 1024;
  std::vector<std::complex<double>> fine_;
  std::vector<std::complex<double>> coarse_;
};

}  // namespace

template <class T>
Fft<T>::Fft(size_t length, Direction direction) : length_(length) {
  const size_t height = length < kLong ? 1 : divisor_near_root(length);
  if (height < 16) {
    plan_ = make_plan<T>(length, direction);
    return;
  }
  const size_t width = length / height;
  factors_ = {Fft(height, direction), Fft(width, direction)};
  const Phases phases((direction == Direction::forward ? -2 : 2) * pi / length, length);
  twiddles_.resize(length);
  parallel_pass(width, height, [&](size_t col) {
    for (size_t k = 0; k < height; ++k) twiddles_[col * height + k] = Complex(phases[col * k]);
  });
}

// A long line is taken as a matrix: columns, twiddles, rows, transposition (Bailey, 1990).
template <class T>
void Fft<T>::operator()(const Complex* in, Complex* out) const {
  using Api = Fftw<T>;
  if (plan_) {
    return Api::execute(static_cast<Api::Plan>(plan_.get()),
                        reinterpret_cast<Api::Complex*>(const_cast<Complex*>(in)),
                        reinterpret_cast<Api::Complex*>(out));
  }
  const size_t height = factors_[0].length_;
  const size_t width = factors_[1].length_;
  transform_lines<Complex>({in, 1, width}, {out, height, 1}, width, height,
                           [&](size_t col, const Complex* from, Complex* to) {
                             factors_[0](from, to);
                             const Complex* const twiddles = &twiddles_[col * height];
                             for (size_t k = 0; k < height; ++k) to[k] = times(to[k], twiddles[k]);
                           });
  transform_lines<Complex>(
      {out, 1, height}, {out, 1, height}, height, width,
      [&](size_t, const Complex* from, Complex* to) { factors_[1](from, to); });
}

// FFTW's own DCT has no SIMD, so this goes through its complex transform (Makhoul, 1980): the even
// samples, then the odd ones backwards, in pairs as complex numbers if the length is even.
// Frequency k then gives coefficients k and n − k.
template <class T>
Dct<T>::Dct(size_t length, Direction direction)
    : length_(length),
      direction_(direction),
      fft_(length % 2 == 0 ? length / 2 : length, direction),
      own_(divide_up(length, 2)),
      mirrored_(own_.size()) {
  const Phases phases(-pi / 2 / length, 2 * length);
  const double size = std::sqrt(0.5 / length);
  parallel_pass(own_.size(), 1, [&](size_t k) {
    const std::complex<double> turn = length % 2 == 0 ? times({0, 1}, phases[4 * k]) : 0;
    own_[k] = Complex(times(size * phases[k], 1.0 - turn));
    mirrored_[k] = Complex(times(size * phases[k], 1.0 + turn));
  });
}

template <class T>
void Dct<T>::operator()(const T* in, T* out) const {
  direction_ == Direction::forward ? forward(in, out) : backward(in, out);
}

template <class T>
void Dct<T>::forward(const T* x, T* out) const {
  const size_t n = length_;
  const size_t spread = 1 + n % 2;
  const size_t frequencies = n * spread / 2;
  const Scratch<Complex> samples(frequencies);
  const Scratch<Complex> spectrum(frequencies);
  T* const v = reinterpret_cast<T*>(samples.begin());
  if (n % 2 == 1) std::ranges::fill(samples, 0);
  parallel_pass(divide_up(n, 2), 1, [=](size_t i) {
    v[spread * i] = x[2 * i];
    if (2 * i + 1 < n) v[spread * (n - 1 - i)] = x[2 * i + 1];
  });
  const Complex* const z = spectrum.begin();
  fft_(samples.begin(), spectrum.begin());
  const auto flat = static_cast<T>(1 / std::sqrt(n));
  out[0] = flat * (z[0].real() + z[0].imag());
  if (n % 2 == 0) out[n / 2] = flat * (z[0].real() - z[0].imag());
  parallel_pass(own_.size() - 1, 1, [=, own = own_.data(), mirrored = mirrored_.data()](size_t i) {
    const size_t k = i + 1;
    const Complex both = times(own[k], z[k]) + times(mirrored[k], std::conj(z[frequencies - k]));
    out[k] = both.real();
    out[n - k] = -both.imag();
  });
}

// The adjoint of forward(), step by step.
template <class T>
void Dct<T>::backward(const T* in, T* x) const {
  const size_t n = length_;
  const size_t spread = 1 + n % 2;
  const size_t frequencies = n * spread / 2;
  const Scratch<Complex> samples(frequencies);
  const Scratch<Complex> spectrum(frequencies);
  Complex* const z = spectrum.begin();
  const auto flat = static_cast<T>(1 / std::sqrt(n));
  const T middle = n % 2 == 0 ? in[n / 2] : 0;
  z[0] = {flat * (in[0] + middle), n % 2 == 0 ? flat * (in[0] - middle) : 0};
  // Frequencies k and −k draw on the same coefficients, unless an odd length has no −k among them.
  const Complex* const own = own_.data();
  const Complex* const mirrored = mirrored_.data();
  parallel_pass(frequencies / 2, 1, [=](size_t i) {
    const size_t k = i + 1;
    const size_t opposite = frequencies - k;
    Complex low = times(std::conj(own[k]), {in[k], -in[n - k]});
    Complex high = times(mirrored[k], {in[k], in[n - k]});
    if (n % 2 == 0) {
      low += times(mirrored[opposite], {in[opposite], in[n - opposite]});
      high += times(std::conj(own[opposite]), {in[opposite], -in[n - opposite]});
    }
    z[k] = low;
    z[opposite] = high;
  });
  fft_(spectrum.begin(), samples.begin());
  const T* const v = reinterpret_cast<T*>(samples.begin());
  parallel_pass(divide_up(n, 2), 1, [=](size_t i) {
    x[2 * i] = v[spread * i];
    if (2 * i + 1 < n) x[2 * i + 1] = v[spread * (n - 1 - i)];
  });
}

size_t fast_length(size_t length) {
  for (;; ++length) {
    size_t rest = length;
    for (const size_t prime : {2, 3, 5}) {
      while (rest % prime == 0) rest /= prime;
    }
    if (rest == 1) return length;
  }
}

template class Fft<float>;
template class Fft<double>;
template class Dct<float>;
template class Dct<double>;

}  // namespace stela
