#include "base/array.hpp"

#include <cstring>
#include <format>
#include <utility>

#include "base/error.hpp"
#include "base/transpose.hpp"

namespace stela {
namespace {

size_t entry_bytes(Layout layout) {
  layout.rows = 1;
  return layout.column_bytes();
}

}  // namespace

std::string Layout::shape() const { return std::format("{}×{}", rows, cols); }

std::string Layout::type() const {
  return std::format("{}{}", complex ? "complex" : "float", 8 * entry_bytes(*this));
}

Array::Array(const Layout& layout) : layout_(layout) {
  require_memory(static_cast<double>(layout.rows) * static_cast<double>(layout.cols) *
                     static_cast<double>(entry_bytes(layout)),
                 std::format("a {} matrix", layout.shape()));
  storage_ = allocate(layout.bytes());
}

Array::Array(const Layout& layout, std::shared_ptr<std::byte> storage)
    : layout_(layout), storage_(std::move(storage)) {}

Array Array::borrow(const Layout& layout, const void* entries) {
  auto* bytes = static_cast<std::byte*>(const_cast<void*>(entries));
  return {layout, std::shared_ptr<std::byte>(std::shared_ptr<void>(), bytes)};
}

Array Array::zeros(const Layout& layout) {
  Array array(layout);
  std::memset(array.data(), 0, layout.bytes());
  return array;
}

Array Array::columns(size_t first, size_t count) const {
  if (!*this) return {};
  Layout part = layout_;
  part.cols = count;
  return {part, std::shared_ptr<std::byte>(storage_, data() + first * layout_.column_bytes())};
}

Array Array::pick(std::span<const size_t> indices) const {
  Array picked(Layout{rows(), indices.size(), complex(), precision()});
  const size_t bytes = layout_.column_bytes();
  for (size_t i = 0; i < indices.size(); ++i)
    std::memcpy(picked.data() + i * bytes, data() + indices[i] * bytes, bytes);
  return picked;
}

Array Array::as(Precision precision, bool complex) const {
  const Layout wanted{rows(), cols(), complex, precision};
  if (!*this || wanted == layout_) return *this;
  if (layout_.complex && !complex) throw Error("complex data where only real data is supported");
  const size_t step = wanted.group() / layout_.group();
  Array result = step == 1 ? Array(wanted) : zeros(wanted);
  visit([&](auto from) {
    result.visit([&]<class To>(View<To> to) {
      for (size_t i = 0; i < from.rows * from.cols; ++i) {
        to.data[i * step] = static_cast<To>(from.data[i]);
      }
    });
  });
  return result;
}

Array Array::clone() const {
  Array result(layout_);
  std::memcpy(result.data(), data(), layout_.bytes());
  return result;
}

Array Array::transposed() const {
  Array result(Layout{cols(), rows(), complex(), precision()});
  transpose_into(*this, result, 0);
  return result;
}

}  // namespace stela
