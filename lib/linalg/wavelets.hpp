#pragma once

#include <array>

#include "linalg/axes.hpp"

namespace stela {

/// A box of wavelet coefficients, in an array of three axes.
struct Band {
  size_t level = 0;  ///< 0 is the finest
  Shape first;
  Shape size;

  size_t rows() const { return size[0] * size[1]; }
};

/// An orthonormal wavelet transform of a periodic array, laid out as by pywt.coeffs_to_array: each
/// level splits the corner that the last one left into low and high halves, along every axis. Where
/// a length is odd, its last sample stays as it is. Threads share the work, with the same bits.
template <class T>
class Wavelets {
 public:
  /// How far the grid is moved along each of three axes.
  using Shift = std::array<size_t, 3>;

  /// `filter` is the low-pass one of the synthesis. Each sample is `group` reals.
  Wavelets(std::span<const double> filter, const Shape& shape, size_t group, size_t levels);

  /// Both work in place.
  void analyse(T* array, const Shift& shift = {}) const;
  void synthesise(T* array, const Shift& shift = {}) const;

  /// The bands of details: all but the coarsest corner and, unless `with_leftovers`, the samples
  /// that odd lengths leave.
  std::vector<Band> bands(bool with_leftovers = false) const;
  /// The reals of one of a band's rows(), which run along the last axis.
  std::span<T> row(T* array, const Band& band, size_t index) const {
    const size_t line =
        (band.first[0] + index / band.size[1]) * shape_[1] + band.first[1] + index % band.size[1];
    return {array + (line * shape_[2] + band.first[2]) * group_, band.size[2] * group_};
  }

 private:
  struct Strip;
  Shape corner(size_t level) const;
  void split(T* array, size_t level, size_t axis, size_t shift, bool inverse) const;
  void filter(const Strip& strip, bool inverse) const;

  Shape shape_;
  size_t group_;
  size_t levels_;
  std::array<std::vector<T>, 2> analysis_;   // the taps of the low half, and of the high one
  std::array<std::vector<T>, 2> synthesis_;  // those of the even samples, and of the odd ones
};

}  // namespace stela
