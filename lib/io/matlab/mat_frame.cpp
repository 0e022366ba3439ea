#include "io/matlab/mat_frame.hpp"

#include <zlib.h>

#include <array>
#include <format>
#include <string>

#include "base/matrix.hpp"
#include "io/matlab/versions.hpp"

namespace stela {
namespace {

constexpr size_t kStartBytes = 4096;

/// As much of the start of a zlib stream as a variable's header needs.
std::string inflate_start(std::string packed) {
  std::string start(kStartBytes, '\0');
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

/// The start of a variable: a tag, its flags, its shape, its name, and then its numbers. Each is a
/// tag and its data; a tag is a type and a length in two words, or in one if the data fits the
/// next.
class Header {
 public:
  Header(std::string start, bool big_endian) : start_(std::move(start)), big_endian_(big_endian) {}

  void describe(MatFrame& frame) const {
    frame.matlab_class = word(4) & 0xff;
    size_t tag = 6;
    if (frame.matlab_class != kOpaque) {
      for (size_t axis = 0; axis < std::min(length(tag), start_.size()) / 4; ++axis)
        frame.shape.push_back(word(data(tag) + axis));
      tag = after(tag);
    }
    frame.name = start_.substr(std::min(4 * data(tag), start_.size()), length(tag)).c_str();
    if (frame.matlab_class >= kFirstDense && frame.matlab_class <= kLastDense)
      check_numbers(frame.shape, after(tag));
  }

 private:
  static constexpr size_t kFirstDense = 6;
  static constexpr size_t kLastDense = 15;
  static constexpr size_t kOpaque = 17;  ///< an object, which has no shape here

  size_t word(size_t index) const { return mat_word(start_, index, big_endian_); }
  bool is_small(size_t tag) const { return word(tag) >> 16 != 0; }
  size_t length(size_t tag) const { return is_small(tag) ? word(tag) >> 16 : word(tag + 1); }
  size_t data(size_t tag) const { return tag + (is_small(tag) ? 1 : 2); }
  size_t after(size_t tag) const {
    return tag + 2 + (is_small(tag) ? 0 : 2 * divide_up(length(tag), 8));
  }

  void check_numbers(const Shape& shape, size_t tag) const {
    constexpr std::array<double, 14> element_bytes{0, 1, 1, 2, 2, 4, 4, 4, 0, 8, 0, 0, 8, 8};
    const size_t type = word(tag) & 0xffff;
    const double size = type < element_bytes.size() ? element_bytes.at(type) : 0;
    const double entries = claimed_entries(shape);
    if (entries > 0 && (size == 0 || size * entries != static_cast<double>(length(tag)) ||
                        length(tag) > word(1))) {
      throw Error(std::format("a variable claims to be {} but holds {} bytes; the file is damaged",
                              shape_text(shape), length(tag)));
    }
  }

  std::string start_;
  bool big_endian_;
};

}  // namespace

std::vector<MatFrame> list_mat_frames(Bytes& bytes) {
  constexpr size_t compressed = 15;
  const bool big_endian = bytes.text(kMatHeaderBytes - 2, 2) == "MI";
  std::vector<MatFrame> frames;
  for (size_t offset = kMatHeaderBytes; offset < bytes.size(); offset += frames.back().size) {
    std::string start = bytes.text(offset, 8 * kStartBytes);
    MatFrame& frame = frames.emplace_back(offset, 8 + mat_word(start, 1, big_endian));
    if (frame.size > bytes.size() - offset) {
      throw Error("a variable is larger than the rest of the file; the data is cut short");
    }
    if (mat_word(start, 0, big_endian) == compressed) start = inflate_start(start.substr(8));
    Header(std::move(start), big_endian).describe(frame);
  }
  return frames;
}

}  // namespace stela
