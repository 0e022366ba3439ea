#pragma once

#include <optional>

#include "linalg/fft.hpp"

namespace stela {

/// A sliding weighted sum over an array of three axes: out[i] = Σ taps[k]·in[i + k − origin].
struct Stencil {
  Shape shape;   ///< of the array
  Shape extent;  ///< of the taps
  Shape origin;
  std::vector<std::complex<double>> taps;
  bool circular = false;  ///< the array repeats beyond its ends; else it is zero there
  size_t group = 1;       ///< reals in a sample; if 1, the taps are real

  Stencil adjoint() const;
};

/// Applies a stencil: tap by tap if those are few and real, else by FFT.
template <class T>
class Convolver {
 public:
  explicit Convolver(const Stencil& stencil);
  void operator()(const T* in, T* out) const;

 private:
  using Complex = std::complex<T>;

  /// Copies the array and what lies around it into one of shape wide_, with `group` reals a sample.
  void extend(const T* in, T* wide, size_t group) const;
  void sum_taps(const T* in, T* out) const;
  void multiply_spectra(const T* in, T* out) const;

  Stencil stencil_;
  Shape wide_;
  std::vector<T> taps_;  // those that are not zero
  std::vector<size_t> offsets_;
  std::vector<Separable<Fft<T>>> transforms_;  // forward and backward
  std::vector<Complex> response_;
};

}  // namespace stela
