#include "io/reader.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <format>
#include <limits>

#include "base/threads.hpp"
#include "io/storage.hpp"
#include "io/stream/bytes.hpp"

namespace stela {
namespace {

/// Transposing fewer columns at once would write only part of each cache line.
constexpr size_t kLeastStrip = 16;

/// Branch-free so that it vectorises: only an exponent of all ones carries into the sign bit.
template <class T>
bool all_finite(View<T> reals) {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  constexpr auto exponent = std::bit_cast<Bits>(std::numeric_limits<T>::infinity());
  constexpr auto unit = std::bit_cast<Bits>(std::numeric_limits<T>::min());
  constexpr size_t lanes = 64;
  const size_t count = reals.rows * reals.cols;
  Bits carries = 0;
  const auto add = [&](size_t i) {
    carries |= (std::bit_cast<Bits>(reals.data[i]) & exponent) + unit;
  };
  size_t done = 0;
  for (; done + lanes <= count; done += lanes) {
    for (size_t lane = 0; lane < lanes; ++lane) add(done + lane);
  }
  for (; done < count; ++done) add(done);
  return carries < exponent + unit;
}

bool all_finite(const Array& array) {
  return array.visit([](auto reals) { return all_finite(reals); });
}

[[noreturn]] void throw_not_finite(const Array& columns, size_t first, bool transposed) {
  const auto [index, value] = columns.visit([](auto reals) {
    size_t i = 0;
    while (std::isfinite(reals.data[i])) ++i;
    return std::pair<size_t, double>(i, reals.data[i]);
  });
  size_t row = index / columns.layout().group() % columns.rows();
  size_t col = index / columns.layout().group() / columns.rows() + first;
  if (transposed) std::swap(row, col);
  throw Error(std::format("row {}, column {} (counting from 1) is {}; every entry must be finite",
                          row + 1, col + 1, std::isnan(value) ? "NaN" : "infinite"));
}

/// Writes the transpose of `strip` into the rows of `into` from `top` on.
template <size_t EntryBytes>
void scatter_rows(const Array& strip, const Array& into, size_t top) {
  const size_t length = strip.rows();
  const size_t height = into.rows();
  for (size_t first = 0; first < strip.cols(); first += kLeastStrip) {
    const size_t count = std::min(kLeastStrip, strip.cols() - first);
    const std::byte* from = strip.data() + first * length * EntryBytes;
    std::byte* to = into.data() + (top + first) * EntryBytes;
    for (size_t col = 0; col < length; ++col) {
      // The processor does not foresee writes a whole column apart.
      const std::byte* ahead = to + std::min(col + 8, length - 1) * height * EntryBytes;
      for (size_t byte = 0; byte < count * EntryBytes; byte += kAlignment)
        __builtin_prefetch(ahead + byte, 1);
      for (size_t row = 0; row < count; ++row) {
        std::memcpy(to + (col * height + row) * EntryBytes,
                    from + (row * length + col) * EntryBytes, EntryBytes);
      }
    }
  }
}

void scatter_rows(const Array& strip, const Array& into, size_t top) {
  switch (reshaped(strip.layout(), 1, 1).bytes()) {
    case 4:
      return scatter_rows<4>(strip, into, top);
    case 8:
      return scatter_rows<8>(strip, into, top);
    default:
      return scatter_rows<16>(strip, into, top);
  }
}

/// Reads a range of a Storage in strips, checking each while it is in the cache.
class RangeRead {
 public:
  explicit RangeRead(Storage& storage) : storage_(storage), stored_(storage.arrangement().layout) {}

  bool finite() const { return finite_; }

  Array columns(size_t first, size_t count) {
    const bool concurrent = storage_.prepare(true);
    const Array loaded = storage_.loaded();
    Array result =
        loaded ? loaded.columns(first, count) : Array(reshaped(stored_, stored_.rows, count));
    const size_t width = divide_up(storage_.strip_bytes(), stored_.column_bytes());
    for_each_strip(count, width, concurrent, [&](size_t left, size_t size) {
      const Array strip = result.columns(left, size);
      if (!loaded) storage_.read(0, first + left, strip);
      if (!all_finite(strip)) finite_ = false;
    });
    return result;
  }

  Array rows_as_columns(size_t first, size_t count) {
    const bool concurrent = storage_.prepare(count == stored_.rows);
    Array result(reshaped(stored_, stored_.cols, count));
    const size_t run = reshaped(stored_, count, 1).bytes();
    const size_t width = kLeastStrip * divide_up(storage_.strip_bytes(), kLeastStrip * run);
    // A task takes several strips through one buffer, since fresh memory costs as much as a read.
    const size_t per_task = width * divide_up(stored_.cols, 4 * threads() * width);
    for_each_strip(stored_.cols, per_task, concurrent, [&](size_t start, size_t size) {
      const Array buffer(reshaped(stored_, count, std::min(width, size)));
      for (size_t left = start; left < start + size; left += width) {
        const Array strip = buffer.columns(0, std::min(width, start + size - left));
        storage_.read(first, left, strip);
        if (!all_finite(strip)) finite_ = false;
        scatter_rows(strip, result, left);
      }
    });
    return result;
  }

 private:
  static void for_each_strip(size_t count, size_t width, bool concurrent,
                             const std::function<void(size_t, size_t)>& task) {
    if (concurrent) return parallel_blocks(count, width, task);
    for (size_t left = 0; left < count; left += width) task(left, std::min(width, count - left));
  }

  Storage& storage_;
  Layout stored_;
  std::atomic<bool> finite_ = true;
};

}  // namespace

Reader::Reader(std::string name, std::shared_ptr<Storage> storage)
    : name_(std::move(name)),
      storage_(std::move(storage)),
      layout_(storage_->arrangement().layout) {
  if (storage_->arrangement().row_major) std::swap(layout_.rows, layout_.cols);
}

Reader::Reader(std::string name, const Array& array)
    : Reader(std::move(name), loaded_storage({array.layout()}, [array] { return array; })) {}

bool Reader::one_dimensional() const { return storage_ && storage_->arrangement().one_dimensional; }

bool Reader::contiguous() const {
  return !storage_ || transposed_ == storage_->arrangement().row_major;
}

Reader Reader::transposed() const {
  Reader result = *this;
  result.transposed_ = !transposed_;
  std::swap(result.layout_.rows, result.layout_.cols);
  return result;
}

Reader Reader::unchecked() const {
  Reader result = *this;
  result.checked_ = false;
  return result;
}

Array Reader::read(size_t first, size_t count) const {
  if (!storage_) return {};
  return naming(name_, [&] {
    if (first > cols() || count > cols() - first) throw Error("it has too few columns");
    if (count == 0 || rows() == 0) return Array(reshaped(layout_, rows(), count));
    RangeRead range(*storage_);
    Array result = contiguous() ? range.columns(first, count) : range.rows_as_columns(first, count);
    if (checked_ && !range.finite()) throw_not_finite(result, first, transposed_);
    return result;
  });
}

size_t block_columns(const Layout& layout) {
  constexpr size_t block_bytes = 4 << 20;
  return divide_up(block_bytes, std::max<size_t>(layout.column_bytes(), 1));
}

}  // namespace stela
