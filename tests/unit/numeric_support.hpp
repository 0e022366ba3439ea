#pragma once

#include <doctest/doctest.h>

#include <cmath>

#include "base/array.hpp"
#include "base/random.hpp"
#include "linalg/simd.hpp"

namespace stela::test {

/// Normal entries, of which a fraction `density` are kept.
inline Array random_array(const Layout& layout, std::uint64_t seed, double density = 1) {
  Random random(seed, Stream::probes);
  Array array(layout);
  array.visit([&]<class T>(View<T> reals) {
    for (size_t i = 0; i < reals.rows * reals.cols; ++i) {
      reals.data[i] = static_cast<T>(random.uniform() < density ? random.normal() : 0);
    }
  });
  return array;
}

/// The largest difference between two arrays of one shape; infinite if either holds a NaN.
inline double max_difference(const Array& a, const Array& b) {
  REQUIRE(a.layout().shape() == b.layout().shape());
  const bool complex = a.complex() || b.complex();
  const Array one = a.as(Precision::f64, complex);
  const Array other = b.as(Precision::f64, complex);
  double largest = 0;
  for (size_t i = 0; i < one.layout().bytes() / sizeof(double); ++i) {
    const double difference = std::abs(one.reals<double>().data[i] - other.reals<double>().data[i]);
    largest = std::isnan(difference) ? INFINITY : std::max(largest, difference);
  }
  return largest;
}

template <class Action>
void on_every_simd_target(Action action) {
  const std::string chosen = simd_target();
  for (const std::string& target : simd_targets()) {
    CAPTURE(target);
    use_simd_target(target);
    action();
  }
  use_simd_target(chosen);
}

}  // namespace stela::test
