#include "io/text/header.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include "base/error.hpp"
#include "io/strings.hpp"
#include "io/text/cell.hpp"

namespace stela {
namespace {

bool is_name(std::string_view cell) { return is_word(cell) || is_label(cell); }

bool is_all_names(const Cells& cells) {
  return std::ranges::none_of(cells, is_number) && std::ranges::any_of(cells, is_name);
}

/// Takes lines from the top of a grid until one is data.
class HeaderFinder {
 public:
  HeaderFinder(std::string_view text, const Grid& grid) : text_(text), grid_(grid) {}

  Header find() {
    const std::string_view last = rows().back();
    for (; !rows().empty(); grid_ = grid_.below(1), ++header_.lines) {
      Cells line = grid_.row(0);
      if (is_named_row_without_numbers(line)) return header_;
      const bool headings = is_all_names(line) || is_header_with_numbers(line);
      const bool under_header = heads_index() || (line.size() > 1 && line.size() == width());
      if (!headings && (under_header || !is_title(line))) return header_;
      if (heads_index() && line.size() < width()) continue;  // pandas names the index here
      levels_ = headings && line.size() == width() ? levels_ + 1 : 1;
      header_.cells = headings ? std::move(line) : Cells();
      header_.line = rows()[0];
    }
    fail_at(text_, last, 0,
            excerpt(last) + " is not a row of numbers, and neither is any line above it");
  }

 private:
  std::span<std::string_view> rows() const { return grid_.rows; }
  size_t width() const { return header_.cells.size(); }
  bool heads_index() const { return width() > 1 && is_unnamed(header_.cells[0]); }

  /// Such a row must be reported, not taken for a title.
  bool is_named_row_without_numbers(const Cells& line) const {
    if (!is_label(line[0]) || std::ranges::any_of(line | std::views::drop(1), is_name))
      return false;
    if (std::ranges::any_of(line, is_number) || rows().size() < 2) return false;
    const Cells last = grid_.row(rows().size() - 1);
    return (is_date(line[0]) && is_date(grid_.cell(1, 0))) ||
           (levels_ == 1 && width() > 1 && width() == last.size() && is_label(last[0]));
  }

  /// A further level of column labels lies under repeated ones, or over the name of the index.
  bool is_further_level() const {
    const Cells& above = header_.cells;
    return grid_.row(1).size() == 1 ||
           std::adjacent_find(std::ranges::find_if_not(above, is_unnamed), above.end()) !=
               above.end();
  }

  /// Whether the first row is a header although it holds numbers. If those alone show that it heads
  /// an index, `line` gets an empty corner.
  bool is_header_with_numbers(Cells& line) const {
    if (rows().size() < 2) return false;
    if (heads_index() && line.size() == width() && line[0].empty()) return is_further_level();
    if (width() > 1 && (line.size() == width() || line.size() == width() + 1)) return false;
    if (has_quoted_header(grid_)) return true;
    const Cells next = grid_.row(1);
    Cells top = line;
    const bool cornerless = grid_.separator == ' ' && rows()[0].starts_with(' ') &&
                            !rows()[1].starts_with(' ') && top.size() + 1 == next.size();
    if (cornerless) top.insert(top.begin(), "");
    if (top.size() < 2 || top.size() != next.size()) return false;
    if (!top[0].empty() && !is_name(top[0])) return false;
    size_t names = 0;  // above numbers; one alone could be a typing error
    for (size_t col = 0; col < top.size(); ++col)
      names += is_name(top[col]) && is_number(next[col]) ? 1 : 0;
    const bool corner = top[0].empty() || (is_date(next[0]) && !is_date(top[0]));
    if (names > (corner ? 0 : 1)) return true;
    const Verdict verdict = is_numeric_header(top, grid_.below(1));
    if (verdict == Verdict::unclear) {
      fail_at(
          text_, rows()[0], 0,
          std::format("{}, so this could be a header of numbers, or data; correct the cell, or "
                      "name the columns with words",
                      top[0].empty() ? "the cell is empty" : excerpt(top[0]) + " is no number"));
    }
    if (verdict == Verdict::no) return false;
    line = std::move(top);
    line[0] = {};
    return true;
  }

  /// A title may hold numbers ("Run 3, 20 dB"), as long as it cannot be a row with a bad cell.
  bool is_title(const Cells& line) const {
    if (rows().size() == 1 || std::ranges::none_of(line, is_word)) return false;
    if (is_word(line[0]) && is_all_names(grid_.row(1))) return true;
    const Cells data = grid_.row(rows().size() - 1);
    const auto numbers = static_cast<size_t>(std::ranges::count_if(line, is_number));
    const bool numbered_name = is_word(line[0]) && is_digits(line.back()) && !is_integer(data[0]);
    if (data.size() == 1 && numbered_name) return true;  // "Signal 1"
    const bool mostly_words = 2 * numbers < line.size();
    return line.size() != data.size() &&
           (mostly_words || (is_word(line[0]) && numbers < data.size()));
  }

  std::string_view text_;
  Grid grid_;  ///< the lines not yet taken
  Header header_;
  size_t levels_ = 1;  ///< how many lines of headings lie over each other
};

/// The header is known by one of its names, so the others may be anything.
Header header_with(std::string_view text, const Grid& grid, std::string_view target) {
  for (size_t row = 0; row + 1 < grid.rows.size(); ++row) {
    const Cells line = grid.row(row);
    const auto heading = std::ranges::find(line, target, unescaped);
    if (heading == line.end()) continue;
    const Cells next = grid.row(row + 1);
    if (line.size() + 1 < next.size()) continue;  // a title
    const bool units = row + 2 < grid.rows.size() && is_all_names(next) &&
                       is_name(grid.cell(row + 1, heading - line.begin())) &&
                       is_number(grid.cell(row + 2, heading - line.begin()));
    return {row + (units ? 2 : 1), line, grid.rows[row]};
  }
  // A first line that opens with a name is the header, whatever else it holds.
  const Cells top = grid.row(0);
  const bool opens =
      top.size() > 1 && is_name(top[0]) && top.size() == grid.row(grid.rows.size() - 1).size();
  std::vector<std::string> names;
  for (const std::string_view name : opens ? top : HeaderFinder(text, grid).find().cells) {
    if (!name.empty()) names.push_back(excerpt(unescaped(name)));
  }
  if (names.empty()) throw Error("it has no header that names its columns");
  if (grid.rows.size() == 1) throw Error("it has a header but no rows");
  throw Error(std::format("it has no column {}; it has {}", excerpt(target), join(names, ", ")));
}

}  // namespace

Header find_header(std::string_view text, const Grid& grid, std::string_view target) {
  return target.empty() ? HeaderFinder(text, grid).find() : header_with(text, grid, target);
}

}  // namespace stela
