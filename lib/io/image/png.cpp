#include "io/image/png.hpp"

#include <png.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <format>

#include "io/entries/sparse.hpp"
#include "io/strings.hpp"

namespace stela {
namespace {

/// libpng holds nothing on its stack, so an exception may leave it as a longjmp would.
[[noreturn]] void throw_damaged(png_struct* /*png*/, const char* cause) {
  throw Error(std::format("the PNG is damaged ({})", printable(cause)));
}

void ignore_warning(png_struct* /*png*/, const char* /*warning*/) {}

/// Rows of samples of one byte, or of two with the high one first.
struct Pixels {
  size_t height = 0;
  size_t width = 0;
  size_t channels = 1;
  size_t sample_bytes = 1;
  std::vector<png_byte> bytes = {};

  /// Makes room for them.
  std::vector<png_byte*> rows() {
    const size_t row_bytes = width * channels * sample_bytes;
    require_memory(static_cast<double>(height) * static_cast<double>(row_bytes), "the image");
    bytes.resize(height * row_bytes);
    std::vector<png_byte*> starts(height);
    for (size_t row = 0; row < height; ++row) starts[row] = &bytes[row * row_bytes];
    return starts;
  }

  unsigned white() const { return sample_bytes == 1 ? 0xff : 0xffff; }
  unsigned sample(size_t pixel, size_t channel) const {
    const png_byte* at = &bytes[(pixel * channels + channel) * sample_bytes];
    return sample_bytes == 1 ? at[0] : at[0] << 8 | at[1];
  }
};

class Decoder {
 public:
  explicit Decoder(Bytes& bytes) : bytes_(bytes) {}
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  Pixels decode() {
    png_set_read_fn(png_, this, [](png_struct* png, png_byte* into, size_t count) {
      auto& self = *static_cast<Decoder*>(png_get_io_ptr(png));
      self.bytes_.read(self.offset_, std::as_writable_bytes(std::span(into, count)));
      self.offset_ += count;
    });
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);  // notes and profiles
    png_read_info(png_, info_);
    png_set_expand(png_);  // palettes, and samples of under 8 bits
    png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    Pixels pixels{png_get_image_height(png_, info_), png_get_image_width(png_, info_),
                  png_get_channels(png_, info_), png_get_bit_depth(png_, info_) / 8UZ};
    // Deflate packs at most 1032 bytes into one, and a byte holds at most 8 pixels.
    if (pixels.height * pixels.width / (8UZ * 1032) > bytes_.size()) {
      throw_damaged(png_, "it is too short for its size");
    }
    png_read_image(png_, pixels.rows().data());
    png_read_end(png_, nullptr);
    return pixels;
  }

 private:
  Bytes& bytes_;
  size_t offset_ = 0;
  png_struct* png_ =
      png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, throw_damaged, ignore_warning);
  png_info* info_ = png_create_info_struct(png_);
};

void require_grey(const Pixels& pixels, size_t pixel) {
  const unsigned level = pixels.sample(pixel, 0);
  const bool coloured =
      pixels.channels > 2 && (pixels.sample(pixel, 1) != level || pixels.sample(pixel, 2) != level);
  const bool transparent =
      pixels.channels % 2 == 0 && pixels.sample(pixel, pixels.channels - 1) != pixels.white();
  if (!coloured && !transparent) return;
  throw Error(std::format("the pixel in row {}, column {} {}; save the picture as opaque greyscale",
                          pixel / pixels.width + 1, pixel % pixels.width + 1,
                          coloured ? "has colour" : "is transparent"));
}

/// Many programs save a grey picture with three equal channels and an opaque fourth.
void keep_grey(Pixels& pixels) {
  if (pixels.channels == 1) return;
  const size_t size = pixels.sample_bytes;
  for (size_t pixel = 0; pixel < pixels.width * pixels.height; ++pixel) {
    require_grey(pixels, pixel);
    std::memmove(&pixels.bytes[pixel * size], &pixels.bytes[pixel * pixels.channels * size], size);
  }
  pixels.channels = 1;
}

class Samples : public Bytes {
 public:
  explicit Samples(std::vector<png_byte> bytes) : Bytes(bytes.size()), bytes_(std::move(bytes)) {}

 private:
  void fetch(size_t offset, std::span<std::byte> into) override {
    std::memcpy(into.data(), &bytes_[offset], into.size());
  }

  std::vector<png_byte> bytes_;
};

/// The entries or their moduli, row by row.
std::vector<double> levels_of(const Array& matrix) {
  const Array entries = matrix.transposed().as(Precision::f64, matrix.complex());
  std::vector<double> levels(matrix.rows() * matrix.cols());
  for (size_t i = 0; i < levels.size(); ++i) {
    levels[i] = matrix.complex() ? std::abs(entry_at(entries, i)) : entry_at(entries, i).real();
  }
  return levels;
}

/// Whole numbers are kept exactly. An estimate may overshoot white, but not to twice its level.
size_t sample_bytes_for(std::span<const double> levels) {
  if (levels.empty() || !std::ranges::all_of(levels, [](double v) { return std::isfinite(v); })) {
    throw Error("a PNG needs at least one pixel, and finite ones; write .npy");
  }
  const auto [least, most] = std::ranges::minmax(levels);
  const bool whole = std::ranges::all_of(levels, [](double v) { return v == std::trunc(v); });
  const double headroom = whole ? 1 : 2;
  const bool blank = most < 2 && (!whole || least < 0);
  if (blank || most > headroom * 0xffff) {
    throw Error(std::format(
        "the values run from {:.3g} to {:.3g}, but a PNG holds whole numbers from 0 to 65535; "
        "write .npy, which stela plot --image draws",
        least, most));
  }
  return most > headroom * 0xff ? 2 : 1;
}

class PngWriter : public WholeWriter {
 public:
  explicit PngWriter(Output& output) : WholeWriter(output, Format::png) {}
  PngWriter(const PngWriter&) = delete;
  PngWriter& operator=(const PngWriter&) = delete;
  ~PngWriter() override { png_destroy_write_struct(&png_, &info_); }

 private:
  void put_whole(const std::string& /*name*/, const Array& matrix,
                 const Shape& /*shape*/) override {
    const std::vector<double> levels = levels_of(matrix);
    Pixels pixels{matrix.rows(), matrix.cols(), 1,
                  naming(output().name(), [&] { return sample_bytes_for(levels); })};
    if (std::max(pixels.height, pixels.width) > PNG_USER_WIDTH_MAX) {
      throw Error(output().name() + ": a PNG has at most a million pixels a side; write .npy");
    }
    std::vector<png_byte*> rows = pixels.rows();
    png_byte* sample = pixels.bytes.data();
    for (const double value : levels) {
      const auto level = std::lround(std::clamp<double>(value, 0, pixels.white()));
      if (pixels.sample_bytes == 2) *sample++ = static_cast<png_byte>(level >> 8);
      *sample++ = static_cast<png_byte>(level);
    }
    const auto send = [](png_struct* png, png_byte* data, size_t count) {
      static_cast<Output*>(png_get_io_ptr(png))->write(std::as_bytes(std::span(data, count)));
    };
    png_set_write_fn(png_, &output(), send, [](png_struct* /*png*/) {});
    png_set_IHDR(png_, info_, static_cast<png_uint_32>(pixels.width),
                 static_cast<png_uint_32>(pixels.height), static_cast<int>(8 * pixels.sample_bytes),
                 PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_set_compression_level(png_, 1);  // photographs gain little from more
    png_set_rows(png_, info_, rows.data());
    png_write_png(png_, info_, PNG_TRANSFORM_IDENTITY, nullptr);
  }

  png_struct* png_ =
      png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, throw_damaged, ignore_warning);
  png_info* info_ = png_create_info_struct(png_);
};

}  // namespace

Member open_png(Bytes& bytes, const std::string& name) {
  Pixels pixels = Decoder(bytes).decode();
  keep_grey(pixels);
  const Element element{'u', pixels.sample_bytes, std::endian::native != std::endian::big};
  const RawArray levels{element, {pixels.height, pixels.width}, /*fortran_order=*/false};
  const auto samples = std::make_shared<Samples>(std::move(pixels.bytes));
  return matrix_member({}, raw_reader(name, levels, samples, 0), element.name());
}

std::unique_ptr<Writer> make_png_writer(Output& output) {
  return std::make_unique<PngWriter>(output);
}

}  // namespace stela
