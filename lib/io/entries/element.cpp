#include "io/entries/element.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <format>
#include <limits>

namespace stela {
namespace {

/// IEEE 754 binary16: a sign, 5 bits of exponent and 10 of fraction.
float from_half(std::uint16_t bits) {
  const int exponent = (bits >> 10) & 31;
  const auto fraction = static_cast<float>(bits & 1023);
  float magnitude =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) {
    magnitude = fraction == 0 ? std::numeric_limits<float>::infinity()
                              : std::numeric_limits<float>::quiet_NaN();
  }
  return (bits >> 15) != 0 ? -magnitude : magnitude;
}

template <class From, class To, class Convert>
void convert_each(std::span<const std::byte> raw, To* into, Convert convert) {
  for (size_t i = 0; i < raw.size() / sizeof(From); ++i) {
    From number{};
    std::memcpy(&number, &raw[i * sizeof(From)], sizeof(From));
    into[i] = convert(number);
  }
}

template <class Signed>
void widen_integers(std::span<const std::byte> raw, bool is_signed, double* into) {
  const auto widen = [](auto number) { return static_cast<double>(number); };
  if (is_signed) return convert_each<Signed>(raw, into, widen);
  convert_each<std::make_unsigned_t<Signed>>(raw, into, widen);
}

}  // namespace

Element Element::of(const Layout& layout) {
  return {layout.complex ? 'c' : 'f', Layout{1, 1, layout.complex, layout.precision}.bytes()};
}

bool Element::supported() const {
  if (!std::has_single_bit(size)) return false;
  return (kind == 'b' && size == 1) || ((kind == 'i' || kind == 'u') && size <= 8) ||
         (kind == 'f' && size >= 2 && size <= 8) || (kind == 'c' && size >= 8 && size <= 16);
}

std::string Element::name() const {
  if (kind == 'b') return "bool";
  const char* family = kind == 'i'   ? "int"
                       : kind == 'u' ? "uint"
                       : kind == 'f' ? "float"
                                     : "complex";
  return std::format("{}{}", family, 8 * size);
}

Layout Element::layout(size_t rows, size_t cols) const {
  const bool single = (kind == 'f' && size <= 4) || (kind == 'c' && size == 8);
  return {rows, cols, kind == 'c', single ? Precision::f32 : Precision::f64};
}

bool Element::native() const { return !swapped && (kind == 'c' || (kind == 'f' && size > 2)); }

void Element::decode(std::span<std::byte> raw, const Array& into) const {
  const size_t part = kind == 'c' ? size / 2 : size;
  for (size_t at = 0; swapped && part > 1 && at < raw.size(); at += part) {
    std::reverse(raw.data() + at, raw.data() + at + part);
  }
  if (Element{kind, size}.native()) {
    std::copy(raw.begin(), raw.end(), into.data());
  } else if (kind == 'f') {
    convert_each<std::uint16_t>(raw, into.reals<float>().data, from_half);
  } else if (double* reals = into.reals<double>().data; kind == 'b') {
    convert_each<std::uint8_t>(raw, reals, [](std::uint8_t flag) { return flag != 0 ? 1.0 : 0.0; });
  } else if (size == 1) {
    widen_integers<std::int8_t>(raw, kind == 'i', reals);
  } else if (size == 2) {
    widen_integers<std::int16_t>(raw, kind == 'i', reals);
  } else if (size == 4) {
    widen_integers<std::int32_t>(raw, kind == 'i', reals);
  } else {
    widen_integers<std::int64_t>(raw, kind == 'i', reals);
  }
}

}  // namespace stela
