
#include <algorithm>
#include <atomic>
#include <format>

#include "base/error.hpp"
#include "base/threads.hpp"
#include "io/storage.hpp"
#include "io/strings.hpp"
#include "io/text/lines.hpp"
#include "io/text/number.hpp"
#include "io/text/text.hpp"
#include "io/text/text_layout.hpp"

namespace stela {
namespace {

/// Parses the rows of a table into the columns of an array.
class RowParser {
 public:
  RowParser(std::string_view text, const TextLayout& layout) : text_(text), layout_(layout) {}

  /// Absent if `complex` is false and a cell is complex.
  Array parse(bool complex) const {
    const size_t rows = layout_.rows.size();
    Array entries(Layout{layout_.width - layout_.labels.size(), rows, complex});
    std::atomic<bool> fits = true;
    parallel_blocks(rows, divide_up(1 << 14, layout_.width), [&](size_t first, size_t count) {
      Cells cells;
      for (size_t row = first; row < first + count && fits; ++row) {
        const std::span<double> into = entries.reals<double>().column(row);
        if (!complex && parse_plain_row(layout_.rows[row], into)) continue;
        if (!parse_any_row(layout_.rows[row], complex, cells, into)) fits = false;
      }
    });
    return fits ? entries : Array();
  }

 private:
  /// The common case in one pass: nothing but real numbers and separators.
  bool parse_plain_row(std::string_view rest, std::span<double> into) const {
    if (!layout_.labels.empty() || layout_.separator == layout_.decimal_mark) return false;
    for (double& entry : into) {
      while (rest.starts_with(' ')) rest.remove_prefix(1);
      if (!take_real(rest, layout_.decimal_mark, entry)) return false;
      if (!rest.empty() && rest.front() != layout_.separator) return false;
      if (!rest.empty()) rest.remove_prefix(1);
    }
    return rest.empty();
  }

  bool parse_any_row(std::string_view line, bool complex, Cells& cells,
                     std::span<double> into) const {
    split_cells(line, layout_.separator, cells);
    if (cells.size() < layout_.width && line.ends_with(layout_.separator))
      cells.resize(layout_.width);
    size_t filled = 0;
    for (size_t col = 0; col < std::min(cells.size(), layout_.width); ++col) {
      if (std::binary_search(layout_.labels.begin(), layout_.labels.end(), col)) continue;
      const std::optional<Number> number = parse_number(cells[col], layout_.decimal_mark);
      if (!number) fail(line, col, complaint(cells[col]));
      if (number->complex && !complex) return false;
      into[filled++] = number->real;
      if (complex) into[filled++] = number->imag;
    }
    if (cells.size() != layout_.width) {
      fail(line, std::min(cells.size(), layout_.width),
           std::format("this row has {} cells but line {} has {}", cells.size(),
                       line_number(text_, layout_.rows.front()), layout_.width));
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
    throw Error(std::format("line {}, column {}: {}", line_number(text_, line), col + 1, cause));
  }

  std::string_view text_;
  const TextLayout& layout_;
};

}  // namespace

Reader parse_text_matrix(std::string_view text, const std::string& name) {
  const Lines lines(text);
  const TextLayout layout = find_layout(text, lines.all);
  const RowParser parser(text, layout);
  Array entries = parser.parse(/*complex=*/false);
  if (!entries) entries = parser.parse(/*complex=*/true);
  if (entries.rows() > 1) {
    return {name,
            loaded_storage({entries.layout(), /*row_major=*/true}, [entries] { return entries; })};
  }
  // A single column lies in memory just as its transpose does.
  const std::shared_ptr<std::byte> shared(std::make_shared<Array>(entries), entries.data());
  return {name, Array(reshaped(entries.layout(), entries.cols(), 1), shared)};
}

}  // namespace stela
