// In polyphase form, a level turns two sequences into two others: the even and the odd samples into
// the low and the high half, or back.

#include "linalg/wavelets.hpp"

#include "linalg/filter.hpp"

namespace stela {
namespace {

constexpr size_t kMostTaps = 16;

/// Copies `count` runs of `width` reals. The usual widths are constants, so that they vectorise.
template <class T>
void copy_runs(const T* from, size_t from_step, T* to, size_t to_step, size_t count, size_t width) {
  const auto copy = [&](auto size, auto apart_from, auto apart_to) {
    for (size_t i = 0; i < count; ++i) {
      for (size_t k = 0; k < size; ++k) to[i * apart_to + k] = from[i * apart_from + k];
    }
  };
  const auto copy_samples = [&]<size_t kSize>(std::integral_constant<size_t, kSize> size) {
    constexpr std::integral_constant<size_t, 2 * kSize> kAlternate;
    from_step == kSize ? copy(size, size, kAlternate) : copy(size, kAlternate, size);
  };
  if (from_step == width && to_step == width) {
    std::copy_n(from, count * width, to);
  } else if (width <= 2 && from_step + to_step == 3 * width) {
    width == 1 ? copy_samples(std::integral_constant<size_t, 1>())
               : copy_samples(std::integral_constant<size_t, 2>());
  } else {
    for (size_t i = 0; i < count; ++i) std::copy_n(from + i * from_step, width, to + i * to_step);
  }
}

/// Entries of a strip: entry i is at base + (start + i·step) mod period.
struct Sequence {
  size_t base;
  size_t start;
  size_t step;
  size_t period;

  /// Calls action(i, place, count) for the stretches of the first `size` that do not wrap.
  template <class Action>
  void each_stretch(size_t size, const Action& action) const {
    for (size_t i = 0, count = 0; i < size; i += count) {
      const size_t place = (start + i * step) % period;
      count = std::min(size - i, divide_up(period - place, step));
      action(i, base + place, count);
    }
  }
};

}  // namespace

/// A line along one axis whose entries are `width` neighbouring reals.
template <class T>
struct Wavelets<T>::Strip {
  T* data;
  size_t length;
  size_t step;
  size_t width;
  bool shifted;
};

template <class T>
Wavelets<T>::Wavelets(std::span<const double> filter, const Shape& shape, size_t group,
                      size_t levels)
    : shape_(three_axes(shape)), group_(group), levels_(levels) {
  const size_t size = filter.size();
  const auto tap = [&](size_t half, size_t k) {
    return static_cast<T>(half == 0 ? filter[k] : (k % 2 == 0 ? 1 : -1) * filter[size - 1 - k]);
  };
  for (size_t out = 0; out < 2; ++out) {
    for (size_t k = 0; k < size; ++k) {
      analysis_[out].push_back(tap(out, k));
      synthesis_[out].push_back(tap(k % 2, size - 2 - k / 2 * 2 + out));
    }
  }
}

template <class T>
Shape Wavelets<T>::corner(size_t level) const {
  Shape corner = shape_;
  for (size_t& length : corner) length = std::max<size_t>(length >> level, 1);
  return corner;
}

template <class T>
void Wavelets<T>::analyse(T* array, const Shift& shift) const {
  for (size_t pass = 0; pass < 3 * levels_; ++pass)
    split(array, pass / 3, pass % 3, shift[pass % 3], false);
}

template <class T>
void Wavelets<T>::synthesise(T* array, const Shift& shift) const {
  for (size_t pass = 3 * levels_; pass-- > 0;)
    split(array, pass / 3, pass % 3, shift[pass % 3], true);
}

template <class T>
void Wavelets<T>::split(T* array, size_t level, size_t axis, size_t shift, bool inverse) const {
  constexpr size_t kWidest = 4 * padded<T>(1);
  const Shape size = corner(level);
  if (size[axis] < 2) return;
  const size_t steps[] = {shape_[1] * shape_[2] * group_, shape_[2] * group_, group_};
  const size_t outer = axis == 0 ? 1 : 0;
  const size_t reals = size[2] * group_;
  const size_t across = axis == 2 ? size[1] : divide_up(reals, kWidest);
  const size_t width = axis == 2 ? group_ : kWidest;
  parallel_pass(size[outer] * across, size[axis] * width, [&](size_t index) {
    const size_t offset = index % across * (axis == 2 ? steps[1] : kWidest);
    filter({array + index / across * steps[outer] + offset, size[axis], steps[axis],
            axis == 2 ? width : std::min(width, reals - offset), (shift >> level & 1) != 0},
           inverse);
  });
}

template <class T>
void Wavelets<T>::filter(const Strip& strip, bool inverse) const {
  const auto [data, length, step, width, shifted] = strip;
  const size_t taps = analysis_[0].size();
  const size_t lag = taps / 2 - 1;
  const size_t half = length / 2;
  const size_t room = (half + lag) * width;
  // A shift moves an even line round by one, and has an odd one leave out its first sample.
  const size_t skipped = shifted ? length % 2 : 0;
  const auto samples = [&](size_t parity) {
    return Sequence{skipped, lag * (2 * half - 1) + parity + shifted - skipped, 2, 2 * half};
  };
  const auto halves = [&](size_t which) {
    return Sequence{which * half, inverse ? lag * (half - 1) : 0, 1, half};
  };

  const Scratch<T> scratch(3 * room);
  T* const result = scratch.begin() + 2 * room;
  for (size_t phase = 0; phase < 2; ++phase) {
    const Sequence from = inverse ? halves(phase) : samples(phase);
    from.each_stretch(half + lag, [&](size_t i, size_t place, size_t count) {
      copy_runs(data + place * step, from.step * step, scratch.begin() + phase * room + i * width,
                width, count, width);
    });
  }
  if (skipped != 0) std::swap_ranges(data, data + width, data + 2 * half * step);

  const T* terms[kMostTaps];
  for (size_t k = 0; k < taps; ++k) terms[k] = scratch.begin() + k % 2 * room + k / 2 * width;
  for (size_t phase = 0; phase < 2; ++phase) {
    weighted_sum<T>({terms, taps}, (inverse ? synthesis_ : analysis_)[phase].data(),
                    {result, half * width});
    const Sequence to = inverse ? samples(phase) : halves(phase);
    to.each_stretch(half, [&](size_t i, size_t place, size_t count) {
      copy_runs(result + i * width, width, data + place * step, to.step * step, count, width);
    });
  }
}

template <class T>
std::vector<Band> Wavelets<T>::bands(bool with_leftovers) const {
  std::vector<Band> bands;
  for (size_t level = 0; level < levels_; ++level) {
    const Shape whole = corner(level);
    for (size_t highs = 1; highs < 8; ++highs) {  // a bit for each axis
      Band band{level, Shape(3), corner(level + 1)};
      for (size_t axis = 0; axis < 3; ++axis) {
        if ((highs >> axis & 1) == 0) continue;
        band.first[axis] = band.size[axis];
        band.size[axis] = with_leftovers ? whole[axis] - band.first[axis] : whole[axis] / 2;
      }
      if (entry_count(band.size) > 0) bands.push_back(band);
    }
  }
  return bands;
}

template class Wavelets<float>;
template class Wavelets<double>;

}  // namespace stela
