#include <algorithm>
#include <atomic>
#include <cmath>
#include <format>

#include "base/error.hpp"
#include "base/threads.hpp"
#include "io/entries/storage.hpp"
#include "io/strings.hpp"
#include "io/text/layout.hpp"
#include "io/text/lines.hpp"
#include "io/text/number.hpp"
#include "io/text/text.hpp"

namespace stela {
namespace {

/// Parses the rows of a table into the columns of an array.
class RowParser {
 public:
  RowParser(std::string_view text, const TextLayout& layout, bool finite)
      : text_(text), layout_(layout), finite_(finite) {}

  /// Absent if `complex` is false and a cell is complex.
  Array parse(bool complex) const {
    const size_t rows = layout_.grid.rows.size();
    Array entries(Layout{layout_.width - layout_.labels.size(), rows, complex});
    std::atomic<bool> fits = true;
    parallel_blocks(rows, divide_up(1 << 14, layout_.width), [&](size_t first, size_t count) {
      Cells cells;
      for (size_t row = first; row < first + count && fits; ++row) {
        const std::span<double> into = entries.reals<double>().column(row);
        if (!complex && parse_plain_row(layout_.grid.rows[row], into)) continue;
        if (!parse_any_row(layout_.grid.rows[row], complex, cells, into)) fits = false;
      }
    });
    return fits ? entries : Array();
  }

 private:
  /// The common case in one pass: finite real numbers between bare separators.
  bool parse_plain_row(std::string_view rest, std::span<double> into) const {
    if (layout_.grid.separator == layout_.decimal_mark) return false;
    auto label = layout_.labels.begin();
    double* entry = into.data();
    for (size_t col = 0; col < layout_.width; ++col) {
      if (label != layout_.labels.end() && *label == col) {
        if (rest.empty()) return false;
        take_cell(rest, layout_.grid.separator);
        ++label;
        continue;
      }
      while (rest.starts_with(' ')) rest.remove_prefix(1);
      if (!take_real(rest, layout_.decimal_mark, *entry) || !std::isfinite(*entry++)) return false;
      if (!rest.empty() && rest.front() != layout_.grid.separator) return false;
      if (!rest.empty()) rest.remove_prefix(1);
    }
    return rest.empty();
  }

  bool parse_any_row(std::string_view line, bool complex, Cells& cells,
                     std::span<double> into) const {
    split_cells(line, layout_.grid.separator, cells);
    if (cells.size() < layout_.width && line.ends_with(layout_.grid.separator))
      cells.resize(layout_.width);
    size_t filled = 0;
    for (size_t col = 0; col < std::min(cells.size(), layout_.width); ++col) {
      if (layout_.is_label(col)) continue;
      const std::optional<Number> number = parse_number(cells[col], layout_.decimal_mark);
      if (!number) fail(line, col, complaint(cells[col]));
      if (finite_ && !(std::isfinite(number->real) && std::isfinite(number->imag))) {
        fail(line, col, excerpt(cells[col]) + " is not a finite number");
      }
      if (number->complex && !complex) return false;
      into[filled++] = number->real;
      if (complex) into[filled++] = number->imag;
    }
    if (cells.size() != layout_.width) {
      fail(line, std::min(cells.size(), layout_.width),
           std::format("this row has {} cells but line {} has {}", cells.size(),
                       line_number(text_, layout_.grid.rows.front()), layout_.width));
    }
    return true;
  }

  std::string complaint(std::string_view cell) const {
    if (cell.empty()) return "the cell is empty";
    if (parse_number(cell, layout_.decimal_mark == '.' ? ',' : '.')) {
      return std::format("{} is not a number where the decimal mark is '{}'", excerpt(cell),
                         layout_.decimal_mark);
    }
    return excerpt(cell) + " is not a number";
  }

  [[noreturn]] void fail(std::string_view line, size_t col, const std::string& cause) const {
    const std::string heading = layout_.heading(col);
    const auto row = std::ranges::find(layout_.grid.rows, line.data(), &std::string_view::data);
    const std::string place =
        heading.empty()
            ? ""
            : std::format(" (row {} of {})", row - layout_.grid.rows.begin() + 1, excerpt(heading));
    fail_at(text_, line, col, cause + place);
  }

  std::string_view text_;
  const TextLayout& layout_;
  bool finite_;
};

}  // namespace

Array parse_rows(std::string_view text, const TextLayout& layout, bool finite) {
  const RowParser parser(text, layout, finite);
  const Array real = parser.parse(/*complex=*/false);
  return real ? real : parser.parse(/*complex=*/true);
}

Reader parse_text_matrix(std::string_view text, const std::string& name) {
  const Lines lines(text);
  return row_major_reader(name, parse_rows(text, find_layout(text, lines.all), /*finite=*/false));
}

}  // namespace stela
