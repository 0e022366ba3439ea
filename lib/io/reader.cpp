#include "io/reader.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstdint>
#include <format>
#include <limits>
#include <ranges>

#include "base/threads.hpp"
#include "base/transpose.hpp"
#include "io/entries/sparse.hpp"
#include "io/stream/bytes.hpp"

namespace stela {
namespace {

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

[[noreturn]] void throw_not_finite(size_t row, size_t col, bool nan) {
  throw Error(std::format("row {}, column {} (counting from 1) is {}; every entry must be finite",
                          row + 1, col + 1, nan ? "NaN" : "infinite"));
}

[[noreturn]] void throw_not_finite(const Array& columns, size_t first, bool transposed) {
  const auto [index, value] = columns.visit([](auto reals) {
    size_t i = 0;
    while (std::isfinite(reals.data[i])) ++i;
    return std::pair<size_t, double>(i, reals.data[i]);
  });
  const size_t row = index / columns.layout().group() % columns.rows();
  const size_t col = index / columns.layout().group() / columns.rows() + first;
  throw_not_finite(transposed ? col : row, transposed ? row : col, std::isnan(value));
}

void require_finite(const SparseMatrix& matrix) {
  if (all_finite(Array::borrow({matrix.values.size(), 1}, matrix.values.data()))) return;
  const auto bad = std::ranges::find_if(matrix.values, [](double v) { return !std::isfinite(v); });
  const size_t entry = (bad - matrix.values.begin()) / matrix.layout.group();
  const auto next_column = std::ranges::upper_bound(matrix.starts, entry);
  throw_not_finite(matrix.rows[entry], next_column - matrix.starts.begin() - 1, std::isnan(*bad));
}

bool same_but_for_ones(std::span<const size_t> one, std::span<const size_t> other) {
  const auto long_axes = std::views::filter([](size_t length) { return length != 1; });
  return std::ranges::equal(one | long_axes, other | long_axes);
}

/// Reads a range of a Storage in strips, checking each while it is in the cache.
class RangeRead {
 public:
  explicit RangeRead(Storage& storage) : storage_(storage), stored_(storage.stored()) {}

  bool finite() const { return finite_; }

  Array columns(size_t first, size_t count) {
    const bool concurrent = storage_.prepare(true);
    const Array loaded = storage_.columns(first, count);
    Array result = loaded ? loaded : Array(reshaped(stored_, stored_.rows, count));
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
    const size_t width =
        kTransposedTogether * divide_up(storage_.strip_bytes(), kTransposedTogether * run);
    // A task takes several strips through one buffer, since fresh memory costs as much as a read.
    const size_t per_task = width * divide_up(stored_.cols, 4 * threads() * width);
    for_each_strip(stored_.cols, per_task, concurrent, [&](size_t start, size_t size) {
      const Array buffer(reshaped(stored_, count, std::min(width, size)));
      for (size_t left = start; left < start + size; left += width) {
        const Array strip = buffer.columns(0, std::min(width, start + size - left));
        storage_.read(first, left, strip);
        if (!all_finite(strip)) finite_ = false;
        transpose_into(strip, result, left);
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
    : name_(std::move(name)), storage_(std::move(storage)), layout_(storage_->stored()) {
  if (storage_->row_major()) std::swap(layout_.rows, layout_.cols);
  shape_ = {rows(), cols()};
}

Reader::Reader(std::string name, const Array& array)
    : Reader(std::move(name), loaded_storage(array.layout(), [array] { return array; })) {}

Reader::Reader(std::string name, SparseMatrix matrix)
    : Reader(std::move(name), std::make_shared<SparseStorage>(std::move(matrix))) {}

bool Reader::contiguous() const { return !storage_ || transposed_ == storage_->row_major(); }

Reader Reader::transposed() const {
  Reader result = *this;
  std::swap(result.layout_.rows, result.layout_.cols);
  result.shape_ = {cols(), rows()};
  if (!is_sparse()) {
    result.transposed_ = !transposed_;
    return result;
  }
  const auto load = [source = unchecked()] { return transpose(*source.read_sparse()); };
  result.storage_ = std::make_shared<SparseStorage>(result.layout_, load);
  return result;
}

Reader Reader::shaped(Shape shape) const {
  Reader result = *this;
  result.shape_ = std::move(shape);
  return result;
}

Reader Reader::stacked(size_t count) const {
  const Layout layout = reshaped(layout_, rows() * count, cols() / count);
  const auto stack = [source = *this, count](size_t first, size_t size) {
    return reshaped(source.read(first * count, size * count), source.rows() * count, size);
  };
  return Reader(name_, derived_storage(layout, stack)).unchecked();
}

Reader Reader::flattened() const {
  if (cols() == 1) return *this;
  if (rows() * cols() == 0) return Reader(name_, Array(reshaped(layout_, 0, 1))).shaped(shape_);
  return transposed().stacked(rows()).shaped(shape_);
}

Reader Reader::signals(const Shape& signal, bool batch_first) const {
  if (rows() * cols() == 0) return {};
  const auto is_signal = [&](std::span<const size_t> axes) {
    return same_but_for_ones(axes, signal) || (axes.size() == 1 && axes[0] == entry_count(signal));
  };
  const auto batch = [&](const Reader& columns) {
    Shape shape = signal;
    shape.push_back(columns.cols());
    return columns.shaped(std::move(shape));
  };
  if (shape_ != signal && shape_.size() > 1) {
    if (!batch_first && is_signal(leading_axes(shape_))) return batch(*this);
    if (batch_first && is_signal(std::span(shape_).subspan(1))) {
      return batch(shape_.size() == 2 ? transposed() : transposed().stacked(rows() / shape_[0]));
    }
  }
  const bool flat = same_but_for_ones(shape_, Shape{entry_count(signal)});
  return flat || is_signal(shape_) ? flattened().shaped(signal) : Reader();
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

void Reader::verify() const {
  if (cols() > 0) unchecked().read(cols() - 1, 1);
}

bool Reader::is_sparse() const { return dynamic_cast<SparseStorage*>(storage_.get()) != nullptr; }

std::shared_ptr<const SparseMatrix> Reader::read_sparse() const {
  return naming(name_, [&] {
    std::shared_ptr matrix = dynamic_cast<SparseStorage&>(*storage_).matrix();
    if (checked_) require_finite(*matrix);
    return matrix;
  });
}

const OperatorSpec* Reader::spec() const {
  return storage_ && !transposed_ ? storage_->spec() : nullptr;
}

size_t block_columns(const Layout& layout) {
  constexpr size_t block_bytes = 4 << 20;
  return divide_up(block_bytes, std::max<size_t>(layout.column_bytes(), 1));
}

}  // namespace stela
