#include "io/text/labels.hpp"

#include <algorithm>
#include <ranges>

#include "io/text/cell.hpp"
#include "io/text/number.hpp"

namespace stela {
namespace {

using Run = std::span<const std::string_view>;

/// Whether they are at least so many numbers, which rise or fall throughout as an axis does.
bool is_monotonic(Run cells, size_t least) {
  std::vector<double> values;
  for (const std::string_view cell : cells) {
    const std::optional<double> value = parse_real(cell, cell.contains(',') ? ',' : '.');
    if (!value) return false;
    values.push_back(*value);
  }
  return values.size() >= least &&
         (std::ranges::adjacent_find(values, std::greater_equal()) == values.end() ||
          std::ranges::adjacent_find(values, std::less_equal()) == values.end());
}

bool is_quoted(std::string_view cell, std::string_view line) {
  return cell.data() > line.data() && *std::prev(cell.data()) == '"';
}

/// Quotes around a decimal comma only keep it from separating.
bool is_quoted_by_choice(const Grid& grid, size_t row) {
  const std::string_view cell = grid.cell(row, 0);
  return grid.rows[row].starts_with('"') && !(cell.contains(',') && is_number(cell));
}

}  // namespace

std::string_view Grid::cell(size_t index, size_t col) const {
  std::string_view rest = rows[index];
  for (size_t skipped = 0; skipped < col; ++skipped) take_cell(rest, separator);
  return take_cell(rest, separator);
}

Cells Grid::column(size_t col) const {
  Cells cells(rows.size());
  for (size_t index = 0; index < rows.size(); ++index) cells[index] = cell(index, col);
  return cells;
}

bool Grid::has_fractions(size_t first) const {
  const auto fractional = [](std::string_view cell) {
    return !is_integer(cell) && is_number(cell);
  };
  return std::ranges::any_of(rows, [&](std::string_view line) {
    return std::ranges::any_of(split_cells(line, separator) | std::views::drop(first), fractional);
  });
}

bool counts_from(size_t first, Run cells) {
  return std::ranges::all_of(
      cells, [&](std::string_view cell) { return cell == std::to_string(first++); });
}

bool are_distinct_integers(Run cells) {
  if (!std::ranges::all_of(cells, is_integer)) return false;
  Cells sorted(cells.begin(), cells.end());
  std::ranges::sort(sorted);
  return std::ranges::adjacent_find(sorted) == sorted.end();
}

bool names_index(std::string_view cell) { return is_one_of(cell, {"index", "idx", "id", "row"}); }

bool is_unnamed(std::string_view heading) {
  return heading.empty() || heading.starts_with("Unnamed: ");
}

bool is_text_column(const Grid& grid, size_t col) {
  bool any = false;
  for (size_t row = 0; row < grid.rows.size(); ++row) {
    const std::string_view cell = grid.cell(row, col);
    if (is_number(cell) && !is_one_of(cell, {"nan"})) return false;
    any = any || is_label(cell);
  }
  return any;
}

bool has_row_names(const Grid& grid) {
  const Cells top = grid.row(0);
  if (top.size() < 2) return false;
  const auto bare_number = [&](std::string_view cell) {
    return is_number(cell) && !is_quoted(cell, grid.rows[0]);
  };
  const bool bare = std::ranges::any_of(top | std::views::drop(1), bare_number);
  bool any = false;
  for (size_t row = 0; row < grid.rows.size(); ++row) {
    const bool quoted = bare && is_quoted_by_choice(grid, row);
    const std::string_view cell = grid.cell(row, 0);
    if (!quoted && is_number(cell)) return false;
    any = any || quoted || (grid.rows.size() > 1 && is_label(cell));
  }
  return any;
}

bool has_quoted_header(const Grid& grid) {
  if (grid.rows.size() < 2 || !grid.rows[0].starts_with('"') || grid.rows[1].ends_with('"'))
    return false;
  const auto quoted = [&](std::string_view cell) {
    return is_quoted(cell, grid.rows[0]) && !(cell.contains(',') && is_number(cell));
  };
  const Cells top = grid.row(0);
  const Cells next = grid.row(1);
  return std::ranges::all_of(top, quoted) && is_number(next.back()) &&
         (next.size() == top.size() + 1 || top[0].empty() || is_monotonic(top, 3) ||
          (are_distinct_integers(top) && grid.below(1).has_fractions(0)));
}

Verdict is_numeric_header(const Cells& top, const Grid& body) {
  const Run labels = std::span(top).subspan(1);
  const bool fractions = body.has_fractions(1);
  const bool numbered = counts_from(0, labels);
  const bool whole = fractions && are_distinct_integers(labels);
  const bool axis = whole || numbered || is_monotonic(labels, 2);
  const bool unnamed = is_unnamed(top[0]) || names_index(top[0]);
  // Three numbers count from 0 by design; two may do so by chance.
  if (numbered && labels.size() > 2 && (unnamed || fractions)) return Verdict::yes;
  if (is_text_column(body, 0)) {
    if (top[0].empty() || (unnamed && axis) || (whole && labels.size() > 1)) return Verdict::yes;
    if (is_date(body.cell(0, 0))) return is_date(top[0]) ? Verdict::no : Verdict::yes;
    return whole || is_monotonic(labels, 3) ? Verdict::unclear : Verdict::no;
  }
  const Cells index = body.column(0);
  const bool counted = counts_from(0, index);
  const bool indexed =
      counted || (fractions && are_distinct_integers(index)) || is_monotonic(index, 3);
  if (unnamed && ((axis && indexed) || (counted && index.size() > 2))) return Verdict::yes;
  return top[0].empty() || (axis && labels.size() > 1) ? Verdict::unclear : Verdict::no;
}

}  // namespace stela
