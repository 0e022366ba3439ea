#pragma once

#include <complex>
#include <memory>
#include <vector>

#include "linalg/axes.hpp"

// Transforms of one line, on FFTW. Any number of threads may use one at once. Arrays are aligned
// as columns of a Matrix are, and the output is not the input.
namespace stela {

enum class Direction { forward, backward };

/// The discrete Fourier transform, with no scaling. Threads share a long one, with the same bits.
template <class T>
class Fft {
 public:
  using Complex = std::complex<T>;

  Fft(size_t length, Direction direction);
  void operator()(const Complex* in, Complex* out) const;

 private:
  std::shared_ptr<void> plan_;
  std::vector<Fft> factors_;  // in place of the plan, if it is long
  std::vector<Complex> twiddles_;
  size_t length_;
};

/// The orthonormal DCT-II, or its inverse.
template <class T>
class Dct {
 public:
  using Complex = std::complex<T>;

  Dct(size_t length, Direction direction);
  void operator()(const T* in, T* out) const;

 private:
  void forward(const T* x, T* out) const;
  void backward(const T* in, T* x) const;

  size_t length_;
  Direction direction_;
  Fft<T> fft_;
  std::vector<Complex> own_;       // the weight of a frequency of fft_ in its coefficients
  std::vector<Complex> mirrored_;  // and that of the opposite frequency's conjugate
};

/// A transform along every axis of an array.
template <class Line>
class Separable {
 public:
  Separable(const Shape& dims, Direction direction) : dims_(dims) {
    for (const size_t length : dims) lines_.emplace_back(length, direction);
  }

  /// Each sample is `group` entries, which are transformed apart.
  template <class Entry>
  void operator()(const Entry* in, Entry* out, size_t group = 1) const {
    transform_axes(in, out, dims_, group,
                   [&](size_t axis, const Entry* from, Entry* to) { lines_[axis](from, to); });
  }

 private:
  Shape dims_;
  std::vector<Line> lines_;
};

/// a·b, without the recovery of infinities that keeps the standard's product from vectorising.
template <class T>
std::complex<T> times(std::complex<T> a, std::complex<T> b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

/// The least length from `length` on that has no prime factor above 5.
size_t fast_length(size_t length);

}  // namespace stela
