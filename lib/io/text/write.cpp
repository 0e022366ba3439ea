#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <format>

#include "base/threads.hpp"
#include "io/entries/sparse.hpp"
#include "io/strings.hpp"
#include "io/text/cell.hpp"
#include "io/text/csv.hpp"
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

void append_number(std::string& text, std::complex<double> value, bool complex, bool market) {
  append_real(text, value.real());
  if (!complex) return;
  if (market || !std::signbit(value.imag())) text += market ? ' ' : '+';
  append_real(text, value.imag());
  if (!market) text += 'j';
}

class TextWriter : public WholeWriter {
 public:
  TextWriter(Output& output, Format format) : WholeWriter(output, format) {}

  void name_rows(const std::vector<std::string>& names) override {
    if (market()) return;
    for (const std::string& name : names) {
      // Quotes keep a name from being read again as a number, a comment or several cells.
      const bool plain =
          is_label(name) && is_letter(name[0]) &&
          name.find_first_of(format() == Format::txt ? " |#" : "|#") == std::string::npos;
      row_names_.push_back(csv_text(printable(name), !plain));
    }
  }

 private:
  bool market() const { return format() == Format::mtx; }

  /// Writes the text of `count` entries, which `append(text, first, size)` makes on any thread.
  void write_entries(size_t count,
                     const std::function<void(std::string&, size_t, size_t)>& append) {
    constexpr size_t piece = 1 << 14;
    std::vector<std::string> texts(32);
    for (size_t done = 0; done < count; done += piece * texts.size()) {
      const size_t round = std::min(piece * texts.size(), count - done);
      parallel_blocks(round, piece, [&](size_t first, size_t size) {
        std::string text;
        append(text, done + first, size);
        texts[first / piece] = std::move(text);
      });
      for (size_t i = 0; i < divide_up(round, piece); ++i) output().write(texts[i]);
    }
  }

  void write_banner(std::string_view kind, const Layout& layout, const Shape& sizes) {
    std::string line;
    for (const size_t size : sizes) line += std::format("{}{}", line.empty() ? "" : " ", size);
    output().write(std::format("%%MatrixMarket matrix {} {} general\n{}\n", kind,
                               layout.complex ? "complex" : "real", line));
  }

  /// MatrixMarket lists the entries by column, and a table by row.
  void put_whole(const std::string& /*name*/, const Array& matrix,
                 const Shape& /*shape*/) override {
    const size_t rows = matrix.rows();
    const size_t cols = matrix.cols();
    if (market()) write_banner("array", matrix.layout(), {rows, cols});
    const char separator = format() == Format::csv ? ',' : format() == Format::tsv ? '\t' : ' ';
    write_entries(rows * cols, [&](std::string& text, size_t first, size_t count) {
      matrix.visit([&](auto reals) {
        for (size_t i = first; i < first + count; ++i) {
          const size_t row = market() ? i % rows : i / cols;
          const size_t col = market() ? i / rows : i % cols;
          if (col == 0 && !row_names_.empty()) text += row_names_.at(row) + separator;
          const auto* entry = &reals(row * matrix.layout().group(), col);
          append_number(text, {entry[0], matrix.complex() ? entry[1] : 0}, matrix.complex(),
                        market());
          text += market() || col + 1 == cols ? '\n' : separator;
        }
      });
    });
  }

  bool put_sparse(const std::string& /*name*/, const SparseMatrix& matrix) override {
    if (!market()) return false;
    const Layout& layout = matrix.layout;
    write_banner("coordinate", layout, {layout.rows, layout.cols, matrix.nonzeros()});
    const Array values =
        Array::borrow({matrix.nonzeros(), 1, layout.complex}, matrix.values.data());
    write_entries(matrix.nonzeros(), [&](std::string& text, size_t first, size_t count) {
      auto end = std::ranges::upper_bound(matrix.starts, first);  // of the entry's column
      for (size_t k = first; k < first + count; ++k) {
        while (*end <= k) ++end;
        std::format_to(std::back_inserter(text), "{} {} ", matrix.rows[k] + 1,
                       end - matrix.starts.begin());
        append_number(text, entry_at(values, k), layout.complex, /*market=*/true);
        text += '\n';
      }
    });
    return true;
  }

  std::vector<std::string> row_names_;
};

}  // namespace

std::unique_ptr<Writer> make_text_writer(Output& output, Format format) {
  return std::make_unique<TextWriter>(output, format);
}

}  // namespace stela
