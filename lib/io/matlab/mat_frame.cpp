#include "io/matlab/mat_frame.hpp"

#include <zlib.h>

#include <array>
#include <format>
#include <string>

#include "base/matrix.hpp"
#include "io/shape.hpp"

namespace stela {
namespace {

constexpr size_t kV5Header = 128;
constexpr size_t kV5Start = 4096;

/// As much of the start of a zlib stream as a variable's header needs.
std::string inflate_start(std::string packed) {
  std::string start(kV5Start, '\0');
  z_stream stream{};
  stream.next_in = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_in = static_cast<uInt>(packed.size());
  stream.next_out = reinterpret_cast<Bytef*>(start.data());
  stream.avail_out = static_cast<uInt>(start.size());
  if (inflateInit(&stream) != Z_OK) throw std::bad_alloc();
  const int status = inflate(&stream, Z_SYNC_FLUSH);
  inflateEnd(&stream);
  if (status == Z_DATA_ERROR) throw Error("a compressed variable is damaged");
  start.resize(stream.total_out);
  return start;
}

/// A dense v5 array is eight words (two tags, its flags and a tag), then its shape, its name and
/// its numbers. A tag is a type and a length: two words, or one if the data fits in the next.
void check_v5_shape(std::string_view start, bool big_endian) {
  const auto at = [&](size_t index) {
    return 4 * index + 4 <= start.size() ? mat_word(start, index, big_endian) : 0;
  };
  const auto after = [&](size_t tag) {
    return tag + 2 + (at(tag) >> 16 != 0 ? 0 : 2 * divide_up(at(tag + 1), 8));
  };
  const size_t matlab_class = at(4) & 0xff;
  if (matlab_class < 6 || matlab_class > 15 || at(7) / 4 > kMostAxes) return;
  Shape shape;
  double entries = 1;
  for (size_t axis = 0; axis < at(7) / 4; ++axis)
    entries *= static_cast<double>(shape.emplace_back(at(8 + axis)));
  const size_t tag = after(after(6));
  const size_t length = at(tag) >> 16 != 0 ? at(tag) >> 16 : at(tag + 1);
  constexpr std::array<double, 14> element_bytes{0, 1, 1, 2, 2, 4, 4, 4, 0, 8, 0, 0, 8, 8};
  const size_t type = at(tag) & 0xffff;
  const double size = type < element_bytes.size() ? element_bytes.at(type) : 0;
  if (entries > 0 &&
      (size == 0 || size * entries != static_cast<double>(length) || length > at(1))) {
    throw Error(std::format("a variable claims to be {} but holds {} bytes; the file is damaged",
                            shape_text(shape), length));
  }
}

void check_v5_variable(Bytes& bytes, size_t offset, bool big_endian) {
  constexpr size_t compressed = 15;
  const std::string start = bytes.text(offset, 8 * kV5Start);
  check_v5_shape(
      mat_word(start, 0, big_endian) == compressed ? inflate_start(start.substr(8)) : start,
      big_endian);
}

}  // namespace

size_t mat_word(std::string_view bytes, size_t index, bool big_endian) {
  size_t value = 0;
  for (size_t i = 0; i < 4; ++i) {
    value = value << 8 | static_cast<unsigned char>(bytes[4 * index + (big_endian ? i : 3 - i)]);
  }
  return value;
}

MatVersion mat_version(std::string_view head) {
  if (head.size() >= kV5Header) {
    using namespace std::string_view_literals;
    const std::string_view mark = head.substr(kV5Header - 4, 4);
    if (mark == "\0\1IM"sv || mark == "\1\0MI"sv) return MatVersion::v5;
    if (mark == "\0\2IM"sv || mark == "\2\0MI"sv) return MatVersion::v73;
  }
  return MatVersion::other;
}

size_t count_mat_variables(Bytes& bytes) {
  const bool big_endian = bytes.text(kV5Header - 2, 2) == "MI";
  size_t count = 0;
  for (size_t offset = kV5Header; offset < bytes.size(); ++count) {
    const std::string tag = bytes.text(offset, 8);  // its type and its length
    if (tag.size() < 8 || mat_word(tag, 1, big_endian) > bytes.size() - offset - 8) {
      throw Error("a variable is larger than the rest of the file; the data is cut short");
    }
    check_v5_variable(bytes, offset, big_endian);
    offset += 8 + mat_word(tag, 1, big_endian);
  }
  return count;
}

}  // namespace stela
