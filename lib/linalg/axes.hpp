#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

#include "base/shape.hpp"
#include "base/threads.hpp"
#include "linalg/scratch.hpp"

// Arrays of several axes in C order, and passes over them that threads share in fixed blocks.
namespace stela {

/// The same array with leading axes of length 1.
inline Shape three_axes(Shape dims) {
  dims.insert(dims.begin(), 3 - dims.size(), 1);
  return dims;
}

/// Entries in one thread's share of a pass: enough to repay handing it over.
inline constexpr size_t kPassBlock = 1 << 14;

/// Calls task(i) for each i below `count`, where a call touches about `entries`.
template <class Task>
void parallel_pass(size_t count, size_t entries, const Task& task) {
  parallel_blocks(count, divide_up(kPassBlock, entries), [&](size_t first, size_t size) {
    const Task own = task;  // which no store can alias, so what it holds stays in registers
    for (size_t i = first; i < first + size; ++i) own(i);
  });
}

/// Equally spaced lines through an array.
template <class Entry>
struct Lines {
  Entry* data;
  size_t apart;  ///< from one line to the next
  size_t step;   ///< from one entry of a line to the next

  Lines from_line(size_t first) const { return {data + first * apart, apart, step}; }
};

/// Copies a few lines, along whichever way they lie in memory.
template <class Entry>
void copy_lines(Lines<const Entry> from, Lines<Entry> to, size_t count, size_t length) {
  if (from.step == 1 && to.step == 1) {
    for (size_t line = 0; line < count; ++line) {
      std::copy_n(from.from_line(line).data, length, to.from_line(line).data);
    }
    return;
  }
  // Steps of a power of two hide the next entries from the processor's own prefetching.
  constexpr size_t kAhead = 8;
  const auto [far, step] = from.step != 1 ? std::pair(from.data, from.step)
                                          : std::pair<const Entry*, size_t>(to.data, to.step);
  for (size_t i = 0; i < length; ++i) {
    const Entry* const ahead = far + std::min(i + kAhead, length - 1) * step;
    for (size_t line = 0; line < count; line += padded<Entry>(1)) __builtin_prefetch(ahead + line);
    for (size_t line = 0; line < count; ++line) {
      std::memcpy(&to.data[line * to.apart + i * to.step],
                  &from.data[line * from.apart + i * from.step], sizeof(Entry));
    }
  }
}

/// Passes `count` lines through transform(line, in, out), which sees each one contiguous and
/// aligned. Neighbouring lines go together, as they share cache lines. `to` may be `from`.
template <class Entry, class Transform>
void transform_lines(Lines<const Entry> from, Lines<Entry> to, size_t count, size_t length,
                     const Transform& transform) {
  constexpr size_t kTogether = 2 * padded<Entry>(1);
  const size_t room = padded<Entry>(length) | padded<Entry>(1);  // odd in cache lines
  parallel_pass(divide_up(count, kTogether), kTogether * length, [&](size_t block) {
    const size_t first = block * kTogether;
    const size_t width = std::min(kTogether, count - first);
    const Scratch<Entry> scratch((width + 1) * room);
    Entry* const out = scratch.begin();  // each line's result takes the place of the line before
    Entry* const in = out + room;
    copy_lines<Entry>(from.from_line(first), {in, room, 1}, width, length);
    for (size_t line = 0; line < width; ++line) {
      transform(first + line, in + line * room, out + line * room);
    }
    copy_lines<Entry>({out, room, 1}, to.from_line(first), width, length);
  });
}

/// Applies transform(axis, in, out) to the lines along each axis in turn. Each sample of the array
/// is `group` entries. The arrays are aligned and apart.
template <class Entry, class Transform>
void transform_axes(const Entry* in, Entry* out, std::span<const size_t> dims, size_t group,
                    const Transform& transform) {
  if (dims.size() == 1 && group == 1) return transform(0, in, out);
  for (size_t axis = 0; axis < dims.size(); ++axis, in = out) {
    const size_t length = dims[axis];
    const size_t outer = entry_count(dims.first(axis));
    const size_t inner = entry_count(dims.subspan(axis + 1)) * group;
    const auto on_line = [&](size_t, const Entry* from, Entry* to) { transform(axis, from, to); };
    if (inner == 1) {
      transform_lines<Entry>({in, length, 1}, {out, length, 1}, outer, length, on_line);
      continue;
    }
    parallel_pass(outer, length * inner, [&](size_t slab) {
      const size_t start = slab * length * inner;
      transform_lines<Entry>({in + start, 1, inner}, {out + start, 1, inner}, inner, length,
                             on_line);
    });
  }
}

}  // namespace stela
