#define STELA_REGISTER_BLOCKS
#include "linalg/narrow.hpp"

#include <array>
#include <cmath>
#include <cstring>
#include <utility>

#include "linalg/panels.hpp"
#include "linalg/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/narrow.cpp"
#include <hwy/foreach_target.h>

#include "linalg/lanes-inl.hpp"

#ifndef STELA_NARROW_COMMON
#define STELA_NARROW_COMMON
namespace stela {
namespace {

using Short = std::int16_t;

/// Rows in a panel: two cache lines of each column.
constexpr size_t kNarrowRows = 64;
/// How many entries of a list ahead a product asks for their columns.
constexpr size_t kFetchAhead = 6;

/// Where a panel keeps a row. Interleaving two columns splits every eight entries into two fours,
/// so this order brings the sums out in the order of the rows, for vectors of any width.
constexpr size_t place_of(size_t row) {
  return row / 32 * 32 + row % 16 / 4 * 8 + row % 32 / 16 * 4 + row % 4;
}

/// The unit in which a vector fits 16 bits and has a norm below √2³¹, so that no sum overflows.
float step_for(float largest, float norm) {
  return std::max({largest / 32767, norm / 46000, 1e-30F});
}

/// The signals of a tile as integers: all of their entries, or lists of even length. Each follows
/// the one before, so that the processor fetches them ahead.
struct Rounded {
  struct Signal {
    size_t first;
    size_t count;
    float step;
  };
  std::vector<Signal> signals;
  size_t entries = 0;
  Matrix<Short> values;
  Matrix<std::uint32_t> offsets;  ///< of the listed columns, in a panel
};

struct NarrowProduct : Product<float, Short> {
  const Rounded& in;
  const float* row_steps;
};

}  // namespace
}  // namespace stela
#endif

HWY_BEFORE_NAMESPACE();
namespace stela::HWY_NAMESPACE {

/// out = round(x / step), for a padded x.
void round_to_steps(std::span<const float> x, float step, Short* out) {
  const Tag<float> d;
  const hn::Rebind<Short, Tag<float>> half;
  const auto scale = hn::Set(d, 1 / step);
  for (size_t i = 0; i < padded<float>(x.size()); i += kLanes<float>)
    hn::StoreU(hn::DemoteTo(half, hn::NearestInt(hn::Mul(hn::Load(d, &x[i]), scale))), half,
               out + i);
}

/// Returns the step. Unless `indices` is empty, it says which entries of the signal x holds.
float round_signal(std::span<const float> x, std::span<const std::uint32_t> indices, Short* values,
                   std::uint32_t* offsets) {
  const Tag<float> d;
  const Tag<std::uint32_t> whole;
  auto largest = hn::Zero(d);
  auto squares = largest;
  for (size_t i = 0; i < x.size(); i += kLanes<float>) {
    const auto part = hn::Load(d, &x[i]);
    largest = hn::Max(largest, hn::Abs(part));
    squares = hn::MulAdd(part, part, squares);
  }
  const float step = step_for(hn::GetLane(hn::MaxOfLanes(d, largest)), std::sqrt(sum_of(squares)));
  round_to_steps(x, step, values);
  for (size_t i = 0; i < indices.size(); i += kLanes<float>)
    hn::Store(hn::Mul(hn::Load(whole, &indices[i]), hn::Set(whole, kNarrowRows)), whole,
              offsets + i);
  if (indices.size() % 2 == 1) offsets[indices.size()] = 0;
  return std::isfinite(sum_of(squares)) ? step : NAN;
}

using Sums = hn::Vec<Tag<std::int32_t>>;
#if HWY_TARGET == HWY_SCALAR
constexpr size_t kShorts = 8;  // as in the narrowest vectors, one at a time
#else
constexpr size_t kShorts = kLanes<Short>;
#endif
constexpr size_t kSumsPerPiece = kShorts / kLanes<float>;

/// Adds u·f + v·g for pieces u and v of two columns, and each signal's two factors f and g. `Fused`
/// needs AVX-512 VNNI, and gives the same sums.
template <size_t Width, bool Fused>
HWY_INLINE void add_pair(const Short* u, const Short* v, const Short* factors, size_t stride,
                         Sums (*sums)[kSumsPerPiece]) {
#if HWY_TARGET == HWY_SCALAR
  for (size_t signal = 0; signal < Width; ++signal, factors += stride) {
    for (size_t i = 0; i < kShorts; ++i)
      sums[signal][i].raw += u[i] * factors[0] + v[i] * factors[1];
  }
#else
  const Tag<Short> d;
  const Tag<std::int32_t> wide;
  auto first = hn::Load(d, u);
  auto second = hn::Load(d, v);
  const decltype(first) pairs[] = {hn::InterleaveLower(d, first, second),
                                   hn::InterleaveUpper(d, first, second)};
#pragma GCC unroll 8
  for (size_t signal = 0; signal < Width; ++signal) {
    std::int32_t both = 0;
    std::memcpy(&both, factors + signal * stride, sizeof both);
    const auto factor = hn::BitCast(d, hn::Set(wide, both));
#pragma GCC unroll 2
    for (size_t half = 0; half < 2; ++half) {
#if HWY_TARGET == HWY_AVX3
      if constexpr (Fused) {  // which Highway 1.0 does not offer
        asm("vpdpwssd %2, %1, %0"
            : "+v"(sums[signal][half].raw)
            : "v"(pairs[half].raw), "v"(factor.raw));
        continue;
      }
#endif
      auto odd = hn::Zero(wide);
      const auto even = hn::ReorderWidenMulAccumulate(wide, pairs[half], factor, odd, odd);
      sums[signal][half] = hn::Add(sums[signal][half], hn::RearrangeToOddPlusEven(even, odd));
    }
  }
#endif
}

/// The row that a panel keeps in that place, for the start of a piece.
constexpr size_t row_at(size_t place) { return place / 32 * 32 + place % 32 / 2; }

/// Stores one signal's sums for `Height` pieces, the first of which starts at `top` in the panels.
template <size_t Height, size_t Width>
HWY_INLINE void store_sums(const NarrowProduct& product,
                           const Sums (&sums)[Height][Width][kSumsPerPiece], size_t which,
                           size_t top, size_t signal) {
  const Tag<float> d;
  const size_t first = row_at(top);
  const auto own_step = hn::Set(d, product.in.signals[signal].step);
  const auto weight = hn::Set(d, product.weight);
  const float* const row_steps = product.row_steps + first;
  const float* const base = product.base.data ? &product.base(0, signal) + first : nullptr;
  float* const out = &product.out(0, signal) + first;
  const auto rows = static_cast<std::ptrdiff_t>(padded<float>(product.out.rows) - first);
#pragma GCC unroll 32
  for (size_t k = 0; k < Height * kSumsPerPiece; ++k) {
    constexpr size_t half = kSumsPerPiece / 2;
    const size_t i = k % kSumsPerPiece;
    const size_t row = row_at(k / kSumsPerPiece * kShorts) + i / half * 16 + i % half;
    if (std::cmp_greater_equal(row, rows)) continue;
    auto sum = hn::Mul(hn::ConvertTo(d, sums[k / kSumsPerPiece][which][i]),
                       hn::Mul(hn::Load(d, row_steps + row), own_step));
    if (base) sum = hn::MulAdd(weight, hn::Load(d, base + row), sum);
    hn::Store(sum, d, out + row);
  }
}

/// One of the equal parts of every list. Their columns lie near each other.
struct Slice {
  size_t index;
  size_t count;
  View<std::int32_t> sums;  ///< of the slices before, for each signal

  bool last() const { return index + 1 == count; }
};

/// `Height` pieces from `top`, for `Width` signals from `left`. Only one signal can be `Listed`,
/// and only lists are sliced.
template <size_t Height, size_t Width, bool Listed, bool Fused>
HWY_INLINE void multiply_block(const NarrowProduct& product, size_t top, size_t left,
                               const Slice& slice) {
  const Tag<std::int32_t> wide;
  constexpr size_t kSums = Height * Width * kSumsPerPiece;
  const size_t start = product.in.signals[left].first;
  const size_t count = product.in.signals[left].count;
  const Short* values = product.in.values.view().data + start;
  const std::uint32_t* offsets = product.in.offsets.view().data + start;
  const Short* first = &product.panels(top % kNarrowRows, top / kNarrowRows);
  // The stretches of a result are too short for the processor to foresee.
  const size_t bottom = slice.last() ? std::min(top + Height * kShorts, product.out.rows) : top;
  fetch<float>(product.out.columns(left, Width), top, bottom);
  if (product.base.data) fetch(product.base.columns(left, Width), top, bottom);
  Sums sums[Height][Width][kSumsPerPiece];
  const auto sum = [&](size_t i) HWY_ATTR -> Sums& {
    return sums[i / kSumsPerPiece / Width][i / kSumsPerPiece % Width][i % kSumsPerPiece];
  };
  const auto kept = [&](size_t i) {
    return &slice.sums(top % kNarrowRows + i * kLanes<float>, left);
  };
#pragma GCC unroll 32
  for (size_t i = 0; i < kSums; ++i)
    sum(i) = Listed && slice.index > 0 ? hn::Load(wide, kept(i)) : hn::Zero(wide);
  const size_t length = Listed && slice.count > 1 ? 2 * divide_up(count, 2 * slice.count) : count;
  for (size_t k = slice.index * length, end = std::min(k + length, count); k < end; k += 2) {
    const Short* u = first + (Listed ? offsets[k] : k * kNarrowRows);
    const Short* v = first + (Listed ? offsets[k + 1] : (k + 1) * kNarrowRows);
    if constexpr (Listed) asm("" : "+r"(u), "+r"(v));  // or each load gets an addition of its own
    // With AVX2 the processor would wait for the L2 cache.
    for (size_t row = 0; Listed && kShorts == 16 && row < kNarrowRows; row += kNarrowRows / 2) {
      __builtin_prefetch(first + offsets[k + kFetchAhead] + row);
      __builtin_prefetch(first + offsets[k + kFetchAhead + 1] + row);
    }
#pragma GCC unroll 8
    for (size_t piece = 0; piece < Height; ++piece) {
      const size_t row = piece * kShorts;
      const size_t place = row / kNarrowRows * product.panels.stride + row % kNarrowRows;
      add_pair<Width, Fused>(u + place, v + place, values + k, padded<float>(count), sums[piece]);
    }
  }
  if (Listed && !slice.last()) {
#pragma GCC unroll 32
    for (size_t i = 0; i < kSums; ++i) hn::Store(sum(i), wide, kept(i));
    return;
  }
#pragma GCC unroll 8
  for (size_t i = 0; i < Width; ++i) store_sums(product, sums, i, top, left + i);
}

/// Takes `Height` pieces at a time from `panel` on, and returns the first panel that is left over.
/// Meanwhile the signals share the fetching of the next slice.
template <size_t Height, size_t Width, bool Listed, bool Fused>
size_t multiply_panels(const NarrowProduct product, size_t panel) {
  constexpr size_t panels = divide_up(Height * kShorts, kNarrowRows);
  constexpr size_t kSliceEntries = 1024 * kNarrowRows;  // two fit well in the L2 cache
  const size_t signals = product.out.cols;
  const size_t entries = product.panels.rows;
  const bool shared = signals >= 2 * Width && product.in.entries * kNarrowRows >= 3 * entries;
  const size_t slices = Listed && shared ? divide_up(entries, kSliceEntries) : 1;
  const size_t share = Width * divide_up(entries, slices * signals);
  thread_local Matrix<std::int32_t> sums;
  sums.reshape(panels * kNarrowRows, signals);
  for (; panel + panels <= product.end_panel; panel += panels) {
    for (Slice slice{0, slices, sums}; slice.index < slices; ++slice.index) {
      const size_t next = slice.last() ? panel + panels : panel;
      const View<const Short> coming =
          product.panels.columns(next, shared ? std::min(panels, product.end_panel - next) : 0);
      size_t from = slice.last() ? 0 : (slice.index + 1) * entries / slices;
      for (size_t left = 0; left < signals; from += share) {
        fetch(coming, from, std::min(from + share, entries));
        const bool whole = left + Width <= signals;
        for (size_t row = 0; row < panels * kNarrowRows; row += Height * kShorts) {
          const size_t top = panel * kNarrowRows + row;
          whole ? multiply_block<Height, Width, Listed, Fused>(product, top, left, slice)
                : multiply_block<Height, 1, Listed, Fused>(product, top, left, slice);
        }
        left += whole ? Width : 1;
      }
    }
  }
  return panel;
}

template <bool Fused>
void multiply_all(const NarrowProduct& product, bool listed) {
  constexpr size_t per_panel = kNarrowRows / kShorts;
  if (!listed) {
    multiply_panels<kShorts == 32 ? 2 : 1, 6, false, Fused>(product, product.first_panel);
    return;
  }
  // Two panels at once halve the work around the sums, while they fit well in the L2 cache.
  size_t panel = product.first_panel;
  if (per_panel == 2 && product.panels.rows <= 2048 * kNarrowRows)
    panel = multiply_panels<4, 1, true, Fused>(product, panel);
  multiply_panels<std::min<size_t>(per_panel, 4), 1, true, Fused>(product, panel);
}

void multiply_narrow(const NarrowProduct& product, bool listed) {
#if HWY_TARGET == HWY_AVX3
  if (__builtin_cpu_supports("avx512vnni")) return multiply_all<true>(product, listed);
#endif
  multiply_all<false>(product, listed);
}

}  // namespace stela::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stela {

template <class From>
NarrowMatrix::NarrowMatrix(View<const From> matrix) {
  constexpr size_t kRowsAtOnce = 8 * kNarrowRows;  // so that the matrix is read in long runs
  panels_.reshape(divide_up(matrix.cols, 2) * 2 * kNarrowRows, divide_up(matrix.rows, kNarrowRows));
  row_steps_.reset(matrix.rows);
  parallel_blocks(matrix.rows, kRowsAtOnce, [&](size_t top, size_t height) {
    std::array<float, kRowsAtOnce> largest{};
    std::array<float, kRowsAtOnce> scales{};
    for (size_t col = 0; col < matrix.cols; ++col) {
      for (size_t row = 0; row < height; ++row) {
        const auto entry = static_cast<float>(matrix(top + row, col));
        largest[row] = std::max(largest[row], std::abs(entry));
        scales[row] += entry * entry;
      }
    }
    for (size_t row = 0; row < height; ++row) {
      row_steps_[top + row] = step_for(largest[row], std::sqrt(scales[row]));
      scales[row] = 1 / row_steps_[top + row];
    }
    Vector<float> scaled(kRowsAtOnce);
    Vector<Short> rounded(kRowsAtOnce);
    for (size_t col = 0; col < panels_.rows() / kNarrowRows; ++col) {
      const From* entries = &matrix(top, std::min(col, matrix.cols - 1));  // an odd one meets zero
      std::transform(entries, entries + height, scales.begin(), scaled.begin(), std::multiplies());
      STELA_DISPATCH(round_to_steps)(scaled, 1, rounded.begin());
      for (size_t row = 0; row < divide_up(height, kNarrowRows) * kNarrowRows; row += 4) {
        std::memcpy(
            &panels_(col * kNarrowRows + place_of(row % kNarrowRows), (top + row) / kNarrowRows),
            &rounded[row], 4 * sizeof(Short));
      }
    }
  });
}

template NarrowMatrix::NarrowMatrix(View<const float>);
template NarrowMatrix::NarrowMatrix(View<const double>);

void NarrowMatrix::multiply(View<const float> in, View<float> out, View<const float> base,
                            float weight, const SparseColumns<float>* listed) const {
  // A list costs an interleaving for each signal where all entries cost one for six.
  listed = worth_listing(in, listed, 0.45);
  thread_local Rounded storage;
  Rounded& rounded = storage;
  rounded.values.reshape(padded<float>(in.rows), in.cols);
  rounded.offsets.reshape(padded<float>(in.rows) + kFetchAhead, in.cols);
  rounded.signals.clear();
  rounded.entries = 0;
  for (size_t col = 0, first = 0; col < in.cols; ++col) {
    if (listed) listed->fetch(col + 2, listed->values(col).size());
    const std::span<const float> x = listed ? listed->values(col) : in.column(col);
    const float step = STELA_DISPATCH(round_signal)(
        x, listed ? listed->indices(col) : std::span<const std::uint32_t>(),
        rounded.values.view().data + first, rounded.offsets.view().data + first);
    rounded.signals.push_back({first, x.size(), step});
    rounded.entries += x.size();
    first += padded<float>(x.size());
  }
  over_panels(panels_, [&](size_t first, size_t count) {
    STELA_DISPATCH(multiply_narrow)
    ({{panels_, first, first + count, out, base, weight}, rounded, row_steps_.begin()},
     listed != nullptr);
  });
}

}  // namespace stela
#endif
