#include "io/matlab/mat_frame.hpp"

#include <zlib.h>

#include <array>
#include <format>
#include <optional>
#include <string>

namespace stela {
namespace {

constexpr size_t kV4Header = 20;
constexpr size_t kV5Header = 128;
constexpr size_t kV5Start = 4096;

size_t word(std::string_view bytes, size_t index, bool big_endian) {
  size_t value = 0;
  for (size_t i = 0; i < 4; ++i) {
    value = value << 8 | static_cast<unsigned char>(bytes[4 * index + (big_endian ? i : 3 - i)]);
  }
  return value;
}

/// A v4 variable opens with five words: its type as decimal digits (byte order, 0, element, kind),
/// its rows, its columns, whether it is complex, and the length of its name.
std::optional<double> v4_length(std::string_view head) {
  if (head.size() < kV4Header) return std::nullopt;
  const bool big_endian = word(head, 0, true) / 100 == 10;
  const auto field = [&](size_t index) { return word(head, index, big_endian); };
  const size_t type = field(0) - (big_endian ? 1000 : 0);
  constexpr std::array element_bytes{8.0, 4.0, 4.0, 2.0, 2.0, 1.0};
  if (type / 10 >= element_bytes.size() || type % 10 > 2 || field(3) > 1 || field(4) == 0 ||
      field(4) > 4096) {
    return std::nullopt;
  }
  return static_cast<double>(kV4Header + field(4)) +
         static_cast<double>(field(1)) * static_cast<double>(field(2) * (1 + field(3))) *
             element_bytes.at(type / 10);
}

/// A v5 variable opens with two words: its type and its length.
std::optional<double> v5_length(std::string_view head, bool big_endian) {
  if (head.size() < 8) return std::nullopt;
  return static_cast<double>(8 + word(head, 1, big_endian));
}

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

/// A dense v5 matrix is ten words (two tags, its flags, a tag and its shape), then its name and its
/// numbers. A tag is a type and a length: two words, or one if the data fits in the next.
void check_v5_shape(std::string_view start, bool big_endian) {
  const auto at = [&](size_t index) {
    return 4 * index + 4 <= start.size() ? word(start, index, big_endian) : 0;
  };
  const size_t matlab_class = at(4) & 0xff;
  if (matlab_class < 6 || matlab_class > 15 || at(7) != 8) return;
  const size_t tag = at(10) >> 16 != 0 ? 12 : 12 + 2 * ((at(11) + 7) / 8);
  const size_t length = at(tag) >> 16 != 0 ? at(tag) >> 16 : at(tag + 1);
  constexpr std::array<size_t, 14> element_bytes{0, 1, 1, 2, 2, 4, 4, 4, 0, 8, 0, 0, 8, 8};
  const size_t type = at(tag) & 0xffff;
  const size_t size = type < element_bytes.size() ? element_bytes.at(type) : 0;
  const size_t entries = at(8) * at(9);
  if (entries > 0 && (size == 0 || length / size != entries || length > at(1))) {
    throw Error(std::format("a variable claims to be {}×{} but holds {} bytes; the file is damaged",
                            at(8), at(9), length));
  }
}

void check_v5_variable(Bytes& bytes, size_t offset, bool big_endian) {
  constexpr size_t compressed = 15;
  const std::string start = bytes.text(offset, 8 * kV5Start);
  check_v5_shape(word(start, 0, big_endian) == compressed ? inflate_start(start.substr(8)) : start,
                 big_endian);
}

}  // namespace

MatVersion mat_version(std::string_view head) {
  if (head.size() >= kV5Header) {
    using namespace std::string_view_literals;
    const std::string_view mark = head.substr(kV5Header - 4, 4);
    if (mark == "\0\1IM"sv || mark == "\1\0MI"sv) return MatVersion::v5;
    if (mark == "\0\2IM"sv || mark == "\2\0MI"sv) return MatVersion::v73;
  }
  return v4_length(head) ? MatVersion::v4 : MatVersion::none;
}

size_t count_mat_variables(Bytes& bytes, MatVersion version) {
  const bool v4 = version == MatVersion::v4;
  const bool big_endian = bytes.text(kV5Header - 2, 2) == "MI";
  size_t count = 0;
  for (size_t offset = v4 ? 0 : kV5Header; offset < bytes.size(); ++count) {
    const std::string head = bytes.text(offset, kV4Header);
    const std::optional<double> length = v4 ? v4_length(head) : v5_length(head, big_endian);
    if (!length || *length > static_cast<double>(bytes.size() - offset)) {
      throw Error("a variable is larger than the rest of the file; the data is cut short");
    }
    if (!v4) check_v5_variable(bytes, offset, big_endian);
    offset += static_cast<size_t>(*length);
  }
  return count;
}

}  // namespace stela
