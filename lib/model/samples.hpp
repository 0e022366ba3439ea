#pragma once

#include <cstdint>

#include "model/kinds.hpp"
#include "model/operator_kind.hpp"

namespace stela {

/// Some samples of an array, in the order in which they are measured.
class Samples {
 public:
  /// Those that the spec's mask keeps, each of `group` reals. A centred spec counts each axis from
  /// its middle, as after numpy.fft.fftshift.
  Samples(const OperatorSpec& spec, size_t group);
  Samples(std::span<const size_t> places, size_t group)
      : places_(std::from_range, places), group_(group) {}

  size_t size() const { return places_.size(); }
  std::span<const std::uint32_t> places() const { return places_; }

  /// kept = factor·(the samples of `all`).
  template <class T>
  void take(const T* all, T* kept, double factor = 1) const {
    each_real([=, scale = static_cast<T>(factor)](size_t own, size_t place) {
      kept[own] = scale * all[place];
    });
  }

  /// The adjoint of take().
  template <class T>
  void put(const T* kept, std::span<T> all, double factor = 1) const {
    parallel_pass(all.size(), 1, [=](size_t i) { all[i] = 0; });
    each_real([=, scale = static_cast<T>(factor)](size_t own, size_t place) {
      all[place] = scale * kept[own];
    });
  }

 private:
  template <class Move>
  void each_real(const Move& move) const {
    const std::uint32_t* const places = places_.data();
    if (group_ == 1) return parallel_pass(size(), 1, [=](size_t i) { move(i, places[i]); });
    parallel_pass(size(), 2, [=](size_t i) {
      move(2 * i, 2 * size_t{places[i]});
      move(2 * i + 1, 2 * size_t{places[i]} + 1);
    });
  }

  std::vector<std::uint32_t> places_;
  size_t group_;
};

/// The samples that the spec's mask keeps.
size_t kept_samples(const OperatorSpec& spec);

}  // namespace stela
