#include "io/text/dialect.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include "base/error.hpp"
#include "io/strings.hpp"
#include "io/text/cell.hpp"
#include "io/text/lines.hpp"
#include "io/text/number.hpp"

namespace stela {
namespace {

constexpr size_t npos = std::string_view::npos;
/// Enough of a line to judge it by.
constexpr size_t kSample = 4096;
/// If none of so many lines is all numbers, the rows have names, and the last one will do.
constexpr size_t kMostTitles = 1000;

/// Beside semicolons or tabs, a comma is a decimal mark, unless a blank follows it.
char separator_of(std::string_view line) {
  std::string bare;
  bool quoted = false;
  for (const char c : trimmed(line).substr(0, kSample)) {
    quoted = quoted != (c == '"');
    if (!quoted) bare += c;
  }
  const auto has = [&](std::string_view part) { return bare.find(part) != npos; };
  if (has(";")) return ';';
  if (has("\t") && !has(",\t") && !has(", ") && !has("\t,")) return '\t';
  if (has(",")) return ',';
  if (has("|")) return '|';
  return !has(" ") && line.find('\t') != npos ? '\t' : ' ';
}

/// Whether the mark in `cell` could as well separate thousands: "1,234" but not "0,234" or "1,23".
bool could_group(std::string_view cell, size_t mark) {
  const size_t first = cell.starts_with('-') || cell.starts_with('+') ? 1 : 0;
  return mark > first && mark <= first + 3 && cell[first] != '0' && cell.size() == mark + 4 &&
         std::all_of(cell.begin() + mark + 1, cell.end(), is_digit);
}

}  // namespace

char find_separator(std::span<const std::string_view> lines) {
  for (const std::string_view line : lines | std::views::take(kMostTitles)) {
    const char separator = separator_of(line);
    Cells cells = split_cells(line.substr(0, kSample), separator);
    if (line.size() > kSample && cells.size() > 1) cells.pop_back();
    if (std::all_of(cells.begin(), cells.end(), is_number)) return separator;
  }
  return separator_of(lines.back());
}

char find_decimal_mark(const TextLayout& layout, std::string_view text) {
  const char separator = layout.grid.separator;
  const char usual = separator == ';' ? ',' : '.';
  // Beside commas or spaces, a decimal comma needs quotes.
  if ((separator == ',' || separator == ' ') && text.find('"') == npos) return usual;
  std::string_view doubtful;
  Cells cells;
  for (const std::string_view row : layout.grid.rows) {
    if (row.find('.') == npos && row.find(',') == npos) continue;
    split_cells(row, separator, cells);
    for (const auto [col, cell] : std::views::enumerate(cells)) {
      const size_t at = cell.find_first_of(".,");
      if (at == npos || layout.is_label(col) || !parse_number(cell, cell[at])) continue;
      if (!could_group(cell, at)) return cell[at];
      if (cell[at] != usual && doubtful.empty()) doubtful = cell;
    }
  }
  if (doubtful.empty()) return usual;
  throw Error(std::format(
      "line {}: {} is ambiguous, as its '{}' could mark decimals or thousands; save the numbers "
      "with '{}' for decimals and nothing between thousands",
      line_number(text, doubtful), excerpt(doubtful), usual == '.' ? ',' : '.', usual));
}

}  // namespace stela
