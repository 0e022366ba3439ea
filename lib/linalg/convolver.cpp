#include "linalg/convolver.hpp"

#include "linalg/filter.hpp"

namespace stela {
namespace {

/// Two transforms cost about as much as so many taps.
constexpr size_t kMostDirectTaps = 256;

/// Where entry i of an array of shape `part` lies in one of shape `whole` with the same corner.
size_t place_in(size_t i, const Shape& part, const Shape& whole) {
  const size_t row = i / part[2];
  return (row / part[1] * whole[1] + row % part[1]) * whole[2] + i % part[2];
}

/// Calls task(row, first, count) for pieces of the rows of an array, from any thread.
template <class Task>
void each_piece(const Shape& shape, const Task& task) {
  const size_t pieces = divide_up(shape[2], kPassBlock);
  parallel_pass(shape[0] * shape[1] * pieces, shape[2], [&](size_t index) {
    const size_t first = index % pieces * kPassBlock;
    task(index / pieces, first, std::min(kPassBlock, shape[2] - first));
  });
}

/// Copies samples, dropping their imaginary parts or adding zero ones as the groups require.
template <class T>
void copy_samples(const T* from, size_t from_group, size_t count, T* to, size_t to_group) {
  if (from_group == to_group) return static_cast<void>(std::copy_n(from, count * to_group, to));
  for (size_t i = 0; i < count; ++i) {
    to[i * to_group] = from[i * from_group];
    if (to_group == 2) to[2 * i + 1] = 0;
  }
}

}  // namespace

Stencil Stencil::adjoint() const {
  Stencil mirrored = *this;
  std::ranges::transform(taps, mirrored.taps.rbegin(), [](auto tap) { return std::conj(tap); });
  for (size_t axis = 0; axis < 3; ++axis) mirrored.origin[axis] = extent[axis] - 1 - origin[axis];
  return mirrored;
}

template <class T>
Convolver<T>::Convolver(const Stencil& stencil) : stencil_(stencil) {
  const auto& taps = stencil.taps;
  const bool direct = taps.size() - std::ranges::count(taps, 0.0) <= kMostDirectTaps &&
                      std::ranges::all_of(taps, [](auto tap) { return tap.imag() == 0; });
  for (size_t axis = 0; axis < 3; ++axis) {
    const size_t length = stencil.shape[axis] + stencil.extent[axis] - 1;
    wide_.push_back(direct ? length : fast_length(length));
  }
  if (direct) {
    for (size_t k = 0; k < taps.size(); ++k) {
      if (taps[k] == 0.0) continue;
      taps_.push_back(static_cast<T>(taps[k].real()));
      offsets_.push_back(place_in(k, stencil.extent, wide_) * stencil.group);
    }
    return;
  }
  Shape axes = wide_;
  while (axes.size() > 1 && axes[0] == 1) axes.erase(axes.begin());
  transforms_ = {{axes, Direction::forward}, {axes, Direction::backward}};
  const size_t size = entry_count(wide_);
  const Scratch<Complex> spread(size);
  const Scratch<Complex> response(size);
  std::ranges::fill(spread, 0);
  for (size_t k = 0; k < taps.size(); ++k) {
    spread.begin()[place_in(k, stencil.extent, wide_)] =
        Complex(taps[k] / static_cast<double>(size));
  }
  transforms_[1](spread.begin(), response.begin());
  response_.assign_range(response);
}

template <class T>
void Convolver<T>::operator()(const T* in, T* out) const {
  response_.empty() ? sum_taps(in, out) : multiply_spectra(in, out);
}

template <class T>
void Convolver<T>::extend(const T* in, T* wide, size_t group) const {
  const Shape& shape = stencil_.shape;
  // The index that position i of the wide array shows, or one past the end for a zero.
  const auto source = [&](size_t axis, size_t i) {
    const size_t origin = stencil_.origin[axis];
    if (stencil_.circular) return (i + shape[axis] - origin) % shape[axis];
    return i < origin ? shape[axis] : std::min(i - origin, shape[axis]);
  };
  each_piece(wide_, [&](size_t row, size_t first, size_t count) {
    const size_t slab = source(0, row / wide_[1]);
    const size_t line = source(1, row % wide_[1]);
    for (size_t i = first, run = 0; i < first + count; i += run) {
      T* const to = wide + (row * wide_[2] + i) * group;
      const size_t at = source(2, i);
      run = std::min(first + count - i, at < shape[2] ? shape[2] - at : 1);
      if (slab == shape[0] || line == shape[1] || at == shape[2]) {
        std::fill_n(to, run * group, 0);
      } else {
        const T* const from = in + ((slab * shape[1] + line) * shape[2] + at) * stencil_.group;
        copy_samples(from, stencil_.group, run, to, group);
      }
    }
  });
}

template <class T>
void Convolver<T>::sum_taps(const T* in, T* out) const {
  const Shape& shape = stencil_.shape;
  const size_t group = stencil_.group;
  const Scratch<T> wide(entry_count(wide_) * group);
  extend(in, wide.begin(), group);
  each_piece(shape, [&](size_t row, size_t first, size_t count) {
    const size_t start = row * shape[2] + first;
    const T* const corner = wide.begin() + place_in(start, shape, wide_) * group;
    const T* terms[kMostDirectTaps];
    for (size_t k = 0; k < taps_.size(); ++k) terms[k] = corner + offsets_[k];
    weighted_sum<T>({terms, taps_.size()}, taps_.data(), {out + start * group, count * group});
  });
}

template <class T>
void Convolver<T>::multiply_spectra(const T* in, T* out) const {
  const Shape& shape = stencil_.shape;
  const Scratch<Complex> wide(response_.size());
  const Scratch<Complex> spectrum(response_.size());
  T* const reals = reinterpret_cast<T*>(wide.begin());
  extend(in, reals, 2);
  transforms_[0](wide.begin(), spectrum.begin());
  parallel_pass(response_.size(), 2, [z = spectrum.begin(), response = response_.data()](size_t k) {
    z[k] = times(z[k], response[k]);
  });
  transforms_[1](spectrum.begin(), wide.begin());
  each_piece(shape, [&](size_t row, size_t first, size_t count) {
    const size_t start = row * shape[2] + first;
    copy_samples(reals + 2 * place_in(start, shape, wide_), 2, count, out + start * stencil_.group,
                 stencil_.group);
  });
}

template class Convolver<float>;
template class Convolver<double>;

}  // namespace stela
