
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <format>

#include "base/threads.hpp"
#include "io/strings.hpp"
#include "io/text/text.hpp"

namespace stela {
namespace {

/// A whole number gets ".0", so that no row or column can be taken for pandas' labels.
void append_real(std::string& text, double value) {
  std::array<char, 32> digits{};
  char* end = std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr;
  text.append(digits.data(), end);
  if (std::all_of(digits.data(), end, [](char c) { return is_digit(c) || c == '-'; })) text += ".0";
}

class TextWriter : public WholeWriter {
 public:
  TextWriter(Output& output, Format format) : output_(output), format_(format) {}

  void finish(const std::vector<Record>& /*stages*/) override {
    require_complete();
    output_.commit();
  }

 private:
  void put_whole(const std::string& /*name*/, const Array& matrix) override {
    if (format_ == Format::mtx) {
      output_.write(std::format("%%MatrixMarket matrix array {} general\n{} {}\n",
                                matrix.complex() ? "complex" : "real", matrix.rows(),
                                matrix.cols()));
    }
    constexpr size_t piece = 1 << 14;
    const size_t count = matrix.rows() * matrix.cols();
    std::vector<std::string> texts(32);
    for (size_t done = 0; done < count; done += piece * texts.size()) {
      const size_t round = std::min(piece * texts.size(), count - done);
      parallel_blocks(round, piece, [&](size_t first, size_t size) {
        texts[first / piece] = entries_text(matrix, done + first, size);
      });
      for (size_t i = 0; i < divide_up(round, piece); ++i) output_.write(texts[i]);
    }
  }

  /// A run of entries in the file's order: by column in MatrixMarket, else by row.
  std::string entries_text(const Array& matrix, size_t first, size_t count) const {
    const bool market = format_ == Format::mtx;
    const char separator = format_ == Format::csv ? ',' : format_ == Format::tsv ? '\t' : ' ';
    std::string text;
    matrix.visit([&](auto reals) {
      for (size_t i = first; i < first + count; ++i) {
        const size_t row = market ? i % matrix.rows() : i / matrix.cols();
        const size_t col = market ? i / matrix.rows() : i % matrix.cols();
        const auto* entry = &reals(row * matrix.layout().group(), col);
        append_real(text, entry[0]);
        if (matrix.complex()) append_imaginary(text, entry[1]);
        text += market || col + 1 == matrix.cols() ? '\n' : separator;
      }
    });
    return text;
  }

  void append_imaginary(std::string& text, double value) const {
    const bool market = format_ == Format::mtx;
    if (market || !std::signbit(value)) text += market ? ' ' : '+';
    append_real(text, value);
    if (!market) text += 'j';
  }

  Output& output_;
  Format format_;
};

}  // namespace

std::unique_ptr<Writer> make_text_writer(Output& output, Format format) {
  return std::make_unique<TextWriter>(output, format);
}

}  // namespace stela
