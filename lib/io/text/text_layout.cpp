#include "io/text/text_layout.hpp"

#include <algorithm>
#include <format>

#include "base/error.hpp"
#include "io/strings.hpp"
#include "io/text/lines.hpp"
#include "io/text/text_cell.hpp"
#include "io/text/text_dialect.hpp"

namespace stela {
namespace {

constexpr size_t npos = std::string_view::npos;

bool names_index(std::string_view cell) { return is_one_of(cell, {"index", "idx", "id", "row"}); }

bool is_header(const Cells& cells) {
  return std::none_of(cells.begin(), cells.end(), is_number) &&
         std::any_of(cells.begin(), cells.end(), is_word);
}

/// Whether cell(0), cell(1), ... are first, first + 1, ...
template <class Cell>
bool counts_from(size_t first, size_t count, Cell cell) {
  for (size_t i = 0; i < count; ++i) {
    if (cell(i) != std::to_string(first + i)) return false;
  }
  return true;
}

class LayoutFinder {
 public:
  LayoutFinder(std::string_view text, std::span<std::string_view> lines) : text_(text) {
    layout_.rows = lines;
  }

  TextLayout find() {
    refuse_octave_text();
    if (rows().empty()) throw Error("it holds no numbers");
    layout_.separator = find_separator(rows());
    drop_margin();
    drop_preamble();
    layout_.width = find_width();
    find_labels();
    refuse_decimal_commas();
    refuse_bare_header();
    refuse_bare_index();
    layout_.decimal_mark = find_decimal_mark(rows(), layout_.separator, text_);
    return layout_;
  }

 private:
  std::span<std::string_view> rows() const { return layout_.rows; }
  Cells cells(size_t row) const { return split_cells(rows()[row], layout_.separator); }
  std::string_view first_cell(size_t row) const {
    return split_cells(rows()[row].substr(0, 64), layout_.separator).front();
  }

  bool rows_count_from(size_t first) const {
    return counts_from(first, rows().size(), [&](size_t row) { return first_cell(row); });
  }

  bool any_integer_below() const {
    Cells all;
    for (size_t row = 1; row < rows().size(); ++row) {
      split_cells(rows()[row], layout_.separator, all);
      if (std::any_of(all.begin(), all.end(), is_integer)) return true;
    }
    return false;
  }

  [[noreturn]] void fail(std::string_view place, std::string_view cause) const {
    throw Error(std::format("line {}, column 1: {}", line_number(text_, place), cause));
  }

  /// Octave's default format passes for commented text, but only one dense matrix reads right so.
  void refuse_octave_text() const {
    const size_t type = text_.substr(0, 512).find("\n# type: ");
    if (type == npos || text_.substr(0, type).find("# name: ") == npos) return;
    const std::string_view rest = text_.substr(type + 9);
    if ((rest.starts_with("matrix") || rest.starts_with("scalar")) &&
        rest.find("# name: ") == npos && rest.find("# ndims: ") == npos) {
      return;
    }
    throw Error("it is in Octave's own text format; save it with save -v7");
  }

  /// A sheet's table need not start in its first column.
  void drop_margin() {
    const auto indented = [&](std::string_view row) { return row.starts_with(layout_.separator); };
    while (layout_.separator != ' ' && rows().size() > 1 &&
           std::all_of(rows().begin(), rows().end(), indented)) {
      for (std::string_view& row : rows()) row.remove_prefix(1);
    }
  }

  /// pandas heads a frame whose columns have no names with ",0,1,2".
  bool is_numbered_header(const Cells& line, size_t row) const {
    return line.size() > 1 && (line[0].empty() || names_index(line[0])) &&
           row + 1 < rows().size() &&
           counts_from(0, line.size() - 1, [&](size_t i) { return line[i + 1]; }) &&
           (first_cell(row + 1) == "0" || is_word(first_cell(row + 1)));
  }

  /// A title may hold numbers ("Run 3, 20 dB"), as long as it cannot be a row with a bad cell.
  bool is_title(const Cells& line, size_t row) const {
    const size_t last = rows().size() - 1;
    if (row == last || std::none_of(line.begin(), line.end(), is_word)) return false;
    if (is_word(line[0]) && is_header(cells(row + 1))) return true;
    const Cells data = cells(last);
    const auto numbers = static_cast<size_t>(std::count_if(line.begin(), line.end(), is_number));
    const bool numbered_name = is_word(line[0]) && is_digits(line.back()) && !is_integer(data[0]);
    if (data.size() == 1 && numbered_name) return true;  // "Signal 1"
    const bool mostly_words = 2 * numbers < line.size();
    return line.size() != data.size() &&
           (mostly_words || (is_word(line[0]) && numbers < data.size()));
  }

  void drop_preamble() {
    size_t row = 0;
    for (; row < rows().size(); ++row) {
      Cells line = cells(row);
      const bool header = is_header(line) || is_numbered_header(line, row);
      const bool under_header =
          has_index_header() || (line.size() > 1 && line.size() == header_.size());
      if (!header && (under_header || !is_title(line, row))) break;
      if (has_index_header() && line.size() == 1) continue;  // pandas names the index here
      header_ = header ? std::move(line) : Cells();
      header_line_ = rows()[row];
    }
    if (row == rows().size()) {
      fail(rows().back(),
           std::format("{} is not a row of numbers, and neither is any line above it",
                       excerpt(rows().back())));
    }
    layout_.rows = rows().subspan(row);
  }

  bool has_index_header() const {
    return header_.size() > 1 && (header_[0].empty() || header_[0] == "Unnamed: 0");
  }

  /// A row that ends in a separator may lack its last number, which is then reported.
  size_t find_width() const {
    const size_t width = cells(0).size();
    if (!rows().front().ends_with(layout_.separator)) return width;
    return std::max({width, header_.size(), rows().size() > 1 ? cells(1).size() : 0});
  }

  bool has_index() const {
    if (header_.size() < 2) return false;
    if (header_.size() == layout_.width && has_index_header()) return true;
    const bool named = header_.size() == layout_.width && names_index(header_[0]);
    const bool cornerless = header_.size() + 1 == layout_.width;  // as R writes
    if (!named && !cornerless) return false;
    if (!rows_count_from(0) && (rows().size() == 1 || !rows_count_from(1))) return false;
    if (named || header_line_.starts_with('"') || header_line_.starts_with(' ')) return true;
    fail(header_line_,
         "this could be a title, or a header over an index; delete the title, or give the index a "
         "heading such as 'index'");
  }

  /// Whether a column holds names or notes, and nothing like a number.
  bool is_text_column(size_t col) const {
    bool any = false;
    for (size_t row = 0; row < rows().size(); ++row) {
      const Cells all = cells(row);
      if (col >= all.size() || all[col].empty()) continue;
      if (!is_word(all[col]) || starts_like_number(all[col])) return false;
      any = true;
    }
    return any;
  }

  void find_labels() {
    if (has_index()) layout_.labels.push_back(0);
    if (header_.size() != layout_.width || rows().size() < 2) return;
    const Cells top = cells(0);
    for (size_t col = layout_.labels.size(); col < layout_.width; ++col) {
      if (col < top.size() && is_number(top[col])) continue;
      // A column that is neither is an error, so there is no need to look further.
      if (layout_.labels.size() + 1 == layout_.width || !is_text_column(col)) return;
      layout_.labels.push_back(col);
    }
  }

  /// "0,05" is one number to a German spreadsheet, and two whole numbers to anyone else.
  void refuse_decimal_commas() const {
    if (layout_.separator != ',' || layout_.width != 2 || header_.size() == 2) return;
    bool suspect = header_.size() == 1;
    Cells pair;
    for (const std::string_view row : rows()) {
      split_cells(row, ',', pair);
      const std::string_view fraction = pair.back().substr(0, pair.back().find_first_of("eE"));
      if (!is_integer(pair.front()) || (pair.size() > 1 && !is_digits(fraction))) return;
      suspect = suspect || pair[0] == "-0" || (fraction.size() > 1 && fraction[0] == '0');
    }
    if (!suspect) return;
    fail(rows()[0], std::format("{} could be two numbers or one with a decimal comma; use "
                                "decimal points, or a header that names both columns",
                                excerpt(rows()[0])));
  }

  /// pandas' header 0, 1, 2... looks like numbers when it writes no index.
  void refuse_bare_header() const {
    const size_t width = layout_.width;
    const Cells top = cells(0);
    if (!header_.empty() || rows().size() < 2 || top.size() != width ||
        !counts_from(0, width, [&](size_t i) { return top[i]; })) {
      return;
    }
    const bool goes_on_counting = first_cell(1) == std::to_string(width);
    if (width > 2 ? goes_on_counting : any_integer_below()) return;
    fail(top[0],
         "this row counts from 0, so it could be pandas' header or numbers; delete it "
         "(header=False), or write its 0 as 0.0");
  }

  /// And so does its index, without a header or under a name of its own.
  void refuse_bare_index() const {
    const bool skipped = !layout_.labels.empty() && layout_.labels.front() == 0;
    if (skipped || layout_.width < 2 || rows().size() < 3 || !rows_count_from(0)) return;
    fail(rows()[0],
         "this column counts from 0, so it could be pandas' index or numbers; delete it "
         "(index=False), or write its 0 as 0.0");
  }

  std::string_view text_;
  TextLayout layout_;
  Cells header_;
  std::string_view header_line_;
};

}  // namespace

TextLayout find_layout(std::string_view text, std::span<std::string_view> lines) {
  return LayoutFinder(text, lines).find();
}

}  // namespace stela
