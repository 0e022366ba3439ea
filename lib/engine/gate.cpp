#include <cmath>

#include "engine/adjoints.hpp"
#include "engine/operators.hpp"

// With m = |z|, the gate is g = h·(2 − h) for h = min((m − threshold)/width, 1). A coefficient of
// n reals adds g + g′·m/n to the divergence.
namespace stela {
namespace {

struct Gate {
  Tensor z;
  Scalars threshold;
  Scalars width;
  Scalars gain;
  Gated result;

  template <class T>
  void forward(size_t signal) const {
    const size_t group = z.tape().settings().group;
    const auto cut = static_cast<T>(threshold[signal]);
    const auto per_width = static_cast<T>(1 / width[signal]);
    const auto factor = static_cast<T>(gain[signal]);
    const T per_group = 1 / static_cast<T>(group);
    result.x.entries<T>().gather(signal, column<T>(z, signal), cut, group);
    const std::span<T> values = result.x.entries<T>().values(signal);
    thread_local Matrix<T> storage;
    storage.reshape(values.size(), 1);
    const std::span<T> terms = storage.column(0);
    Vectors<T>::moduli(values, group, terms);
    for (size_t i = 0; i < values.size(); ++i) {
      // min(rise, 1) without a comparison, which would keep the loop from being vectorised.
      const T below = 1 - (terms[i] - cut) * per_width;
      const T rest = (below + std::abs(below)) / 2;  // 1 − h
      const T open = 1 - rest * rest;
      values[i] *= factor * open;
      terms[i] = open + 2 * rest * per_width * terms[i] * per_group;
    }
    result.divergence[signal] = Vectors<T>::l1_norm(terms, 1) * per_group;
    scatter<T>(result.x, signal);
  }

  template <class T>
  void backward(size_t signal) const {
    const size_t group = z.tape().settings().group;
    const auto indices = result.x.entries<T>().indices(signal);
    const std::span<T> values = column<T>(z, signal);
    const std::span<T> from = column<T>(result.x.adjoint(), signal);
    const std::span<T> to = column<T>(started_adjoint(z), signal);
    const double by_divergence = result.divergence.adjoint(signal);
    const double per_width = 1 / width[signal];
    double by_threshold = 0;
    double by_width = 0;
    double by_gain = 0;
    for (size_t k = 0; k < indices.size(); k += group) {
      const size_t first = indices[k];
      double square = 0;
      double along = 0;
      for (size_t i = first; i < first + group; ++i) {
        square += double{values[i]} * values[i];
        along += double{values[i]} * from[i];
      }
      const double modulus = std::sqrt(square);
      const double h = std::min((modulus - threshold[signal]) * per_width, 1.0);
      const double open = h * (2 - h);
      const double slope = 2 * (1 - h) * per_width;
      const double bend = h < 1 ? -2 * per_width * per_width : 0;
      const double by_open = gain[signal] * along + by_divergence;
      const double by_slope = by_divergence * modulus / static_cast<double>(group);
      const double by_excess = by_open * slope + by_slope * bend;
      by_threshold -= by_excess;
      by_width -= by_excess * h + by_slope * slope * per_width;
      by_gain += open * along;
      const double radial = (by_excess + by_slope * slope / modulus) / modulus;
      for (size_t i = first; i < first + group; ++i)
        to[i] += static_cast<T>(gain[signal] * open * from[i] + radial * values[i]);
    }
    threshold.add_to_adjoint(signal, by_threshold);
    width.add_to_adjoint(signal, by_width);
    gain.add_to_adjoint(signal, by_gain);
  }
};

}  // namespace

Gated gate(const Tensor& z, const Scalars& threshold, const Scalars& width, const Scalars& gain) {
  Tape& tape = z.tape();
  const Gate gate{z, threshold, width, gain, {tape.with_entries(tape.like(z)), tape.scalars()}};
  tape.each_signal([&]<class T>(T, size_t signal) { gate.forward<T>(signal); });
  const bool variable = z.variable() || threshold.variable() || width.variable() || gain.variable();
  tape.record(gate.result.x, variable, [gate] {
    gate.z.tape().each_signal([&]<class T>(T, size_t signal) { gate.backward<T>(signal); });
  });
  if (gate.result.x.variable()) gate.result.divergence.make_variable();
  return gate.result;
}

}  // namespace stela
