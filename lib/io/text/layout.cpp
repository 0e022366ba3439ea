#include "io/text/layout.hpp"

#include <algorithm>
#include <format>

#include "base/error.hpp"
#include "io/strings.hpp"
#include "io/text/cell.hpp"
#include "io/text/dialect.hpp"
#include "io/text/lines.hpp"

namespace stela {
namespace {

constexpr size_t npos = std::string_view::npos;

bool is_name(std::string_view cell) { return is_word(cell) || is_label(cell); }

bool is_header(const Cells& cells) {
  return std::ranges::none_of(cells, is_number) && std::ranges::any_of(cells, is_name);
}

/// Octave's default format passes for commented text, but only one dense matrix reads right so.
void refuse_octave_text(std::string_view text) {
  const size_t type = text.substr(0, 512).find("\n# type: ");
  if (type == npos || !text.substr(0, type).contains("# name: ")) return;
  const std::string_view rest = text.substr(type + 9);
  if ((rest.starts_with("matrix") || rest.starts_with("scalar")) && !rest.contains("# name: ") &&
      !rest.contains("# ndims: ")) {
    return;
  }
  throw Error("it is in Octave's own text format; save it with save -v7");
}

std::string unescaped(std::string_view cell) {
  std::string text(cell);
  for (size_t at = 0; (at = text.find("\"\"", at)) != npos;) text.erase(++at, 1);
  return text;
}

class LayoutFinder {
 public:
  LayoutFinder(std::string_view text, std::span<std::string_view> lines, std::string_view target)
      : text_(text), target_(target), grid_{lines} {}

  TextLayout find() {
    refuse_octave_text(text_);
    if (rows().empty()) throw Error("it holds no numbers");
    grid_.separator = find_separator(rows());
    drop_margin();
    target_.empty() ? drop_preamble() : drop_down_to_target();
    width_ = find_width();
    refuse_decimal_commas();
    find_labels();
    refuse_bare_header();
    if (target_.empty()) refuse_bare_index();
    if (header_.size() != width_) header_.clear();
    TextLayout layout{grid_, '.', width_, header_, labels_};
    layout.decimal_mark = find_decimal_mark(layout, text_);
    return layout;
  }

 private:
  std::span<std::string_view> rows() const { return grid_.rows; }

  [[noreturn]] void fail(std::string_view place, std::string_view cause) const {
    throw Error(std::format("line {}, column 1: {}", line_number(text_, place), cause));
  }

  /// A sheet's table need not start in its first column.
  void drop_margin() {
    const auto indented = [&](std::string_view row) { return row.starts_with(grid_.separator); };
    while (grid_.separator != ' ' && rows().size() > 1 && std::ranges::all_of(rows(), indented)) {
      for (std::string_view& row : rows()) row.remove_prefix(1);
    }
  }

  bool has_index_header() const { return header_.size() > 1 && is_unnamed(header_[0]); }

  /// Whether the first row is a header although it holds numbers. `line` gains a corner if it lacks
  /// one and is known to head an index.
  bool is_header_with_numbers(Cells& line) {
    if (rows().size() < 2) return false;
    if (has_quoted_header(grid_)) return true;
    const Cells next = grid_.row(1);
    if (has_index_header() && line.size() == header_.size() && line[0].empty()) {
      // A further level of column labels lies under repeated ones, or over the name of the index.
      const auto labels = std::ranges::find_if_not(header_, is_unnamed);
      return next.size() == 1 || std::adjacent_find(labels, header_.end()) != header_.end();
    }
    Cells top = line;
    const bool cornerless = grid_.separator == ' ' && rows()[0].starts_with(' ') &&
                            !rows()[1].starts_with(' ') && top.size() + 1 == next.size();
    if (cornerless) top.insert(top.begin(), "");
    if (top.size() < 2 || top.size() != next.size()) return false;
    if (!top[0].empty() && !is_name(top[0])) return false;
    size_t names = 0;  // where the next row has a number; one alone could be a typing error
    for (size_t col = 0; col < top.size(); ++col)
      names += is_name(top[col]) && is_number(next[col]);
    if (names > (top[0].empty() ? 0 : 1) || (names > 0 && is_label(next[0]))) {
      return true;
    }
    if (!header_.empty() && header_.size() + 1 >= top.size() && header_.size() <= top.size())
      return false;
    const Verdict verdict = is_numeric_header(top, grid_.below(1));
    if (verdict == Verdict::unclear) {
      fail(rows()[0],
           std::format("{}, so this could be a header of numbers, or data; {}, or name "
                       "the columns with words",
                       top[0].empty() ? "the cell is empty" : excerpt(top[0]) + " is no number",
                       top[0].empty() ? "fill it in" : "correct it"));
    }
    if (verdict == Verdict::no) return false;
    line = std::move(top);
    line[0] = {};
    return true;
  }

  /// A title may hold numbers ("Run 3, 20 dB"), as long as it cannot be a row with a bad cell.
  bool is_title(const Cells& line) const {
    if (rows().size() == 1 || std::ranges::none_of(line, is_word)) return false;
    if (is_word(line[0]) && is_header(grid_.row(1))) return true;
    const Cells data = grid_.row(rows().size() - 1);
    const auto numbers = static_cast<size_t>(std::ranges::count_if(line, is_number));
    const bool numbered_name = is_word(line[0]) && is_digits(line.back()) && !is_integer(data[0]);
    if (data.size() == 1 && numbered_name) return true;  // "Signal 1"
    const bool mostly_words = 2 * numbers < line.size();
    return line.size() != data.size() &&
           (mostly_words || (is_word(line[0]) && numbers < data.size()));
  }

  void drop_preamble() {
    const std::string_view last = rows().back();
    for (; !rows().empty(); grid_ = grid_.below(1)) {
      Cells line = grid_.row(0);
      const bool header = is_header(line) || is_header_with_numbers(line);
      const bool under_header =
          has_index_header() || (line.size() > 1 && line.size() == header_.size());
      if (!header && (under_header || !is_title(line))) return;
      if (has_index_header() && line.size() < header_.size()) continue;  // the index's name
      header_ = header ? std::move(line) : Cells();
      header_line_ = rows()[0];
    }
    fail(last, excerpt(last) + " is not a row of numbers, and neither is any line above it");
  }

  /// The header is known by one of its names, so the others may be anything.
  void drop_down_to_target() {
    for (size_t row = 0; row + 1 < rows().size(); ++row) {
      const Cells line = grid_.row(row);
      if (std::ranges::contains(line, target_, unescaped) &&
          line.size() + 1 >= grid_.row(row + 1).size()) {
        header_ = line;
        header_line_ = rows()[row];
        grid_ = grid_.below(row + 1);
        return;
      }
    }
    drop_preamble();
    if (header_.empty()) throw Error("it has no header that names its columns");
    std::vector<std::string> names;
    for (const std::string_view name : header_) {
      if (!name.empty()) names.push_back(excerpt(unescaped(name)));
    }
    throw Error(std::format("it has no column {}; it has {}", excerpt(target_), join(names, ", ")));
  }

  /// A row that ends in a separator may lack its last number, which is then reported.
  size_t find_width() const {
    const size_t width = grid_.row(0).size();
    if (!rows().front().ends_with(grid_.separator)) return width;
    return std::max({width, header_.size(), rows().size() > 1 ? grid_.row(1).size() : 0});
  }

  /// R's header has no cell above the row names.
  bool is_cornerless_header() const {
    if (header_.empty() || header_.size() + 1 != width_) return false;
    if (!target_.empty() || has_row_names(grid_)) return true;
    const Cells index = grid_.column(0);
    const bool counts = counts_from(0, index) || (index.size() > 1 && counts_from(1, index));
    if (!counts && !(index.size() > 1 && are_distinct_integers(index) && grid_.has_fractions(1)))
      return false;
    if (header_line_.starts_with('"') || header_line_.starts_with(' ')) return true;
    fail(header_line_,
         "this could be a title, or a header over an index; delete the title, or give the index a "
         "heading such as 'index'");
  }

  bool is_label_column(size_t col) const {
    if (!target_.empty() && unescaped(header_[col]) == target_) return false;
    const bool leading = labels_.size() == col;
    if (leading && (is_unnamed(header_[col]) || (col == 0 && has_row_names(grid_)))) return true;
    if (leading && names_index(header_[col])) {
      const Cells index = grid_.column(col);
      if (are_distinct_integers(index) || std::ranges::any_of(index, is_label)) return true;
    }
    return rows().size() > 1 && is_text_column(grid_, col);
  }

  void find_labels() {
    if (is_cornerless_header()) header_.insert(header_.begin(), "");
    if (header_.size() != width_) {
      if (!target_.empty()) {
        fail(header_line_, std::format("the header has {} cells but the next row has {}",
                                       header_.size(), width_));
      }
      if (has_row_names(grid_)) labels_.push_back(0);
      return;
    }
    const Cells top = grid_.row(0);
    for (size_t col = 0; col < width_ && labels_.size() + 1 < width_; ++col) {
      const bool number = col < top.size() && is_number(top[col]);
      if (number && col > labels_.size()) continue;
      if (is_label_column(col)) {
        labels_.push_back(col);
      } else if (!number) {
        return;  // that cell is an error, so there is no need to look further
      }
    }
  }

  /// "0,05" is one number to a German spreadsheet, and two whole numbers to anyone else.
  void refuse_decimal_commas() const {
    if (grid_.separator != ',' || width_ != 2 || header_.size() == 2) return;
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
    const Cells top = grid_.row(0);
    if (!header_.empty() || rows().size() < 2 || top.size() != width_ || !counts_from(0, top))
      return;
    const auto has_integer = [&](std::string_view row) {
      return std::ranges::any_of(split_cells(row, grid_.separator), is_integer);
    };
    const bool goes_on_counting = grid_.cell(1, 0) == std::to_string(width_);
    if (width_ > 2 ? goes_on_counting : std::ranges::any_of(rows().subspan(1), has_integer)) return;
    fail(top[0],
         "this row counts from 0, so it could be pandas' header or numbers; delete it "
         "(header=False), or write its 0 as 0.0");
  }

  /// And so does its index, without a header or under a name of its own.
  void refuse_bare_index() const {
    const bool skipped = !labels_.empty() && labels_.front() == 0;
    if (skipped || width_ < 2 || rows().size() < 3 || grid_.cell(0, 0) != "0" ||
        !counts_from(0, grid_.column(0))) {
      return;
    }
    fail(rows()[0],
         "this column counts from 0, so it could be pandas' index or numbers; delete it "
         "(index=False), or write its 0 as 0.0");
  }

  std::string_view text_;
  std::string_view target_;
  Grid grid_;
  size_t width_ = 0;
  Cells header_;
  std::string_view header_line_;
  std::vector<size_t> labels_;
};

}  // namespace

std::string TextLayout::heading(size_t col) const {
  return col < header.size() ? unescaped(header[col]) : "";
}

TextLayout find_layout(std::string_view text, std::span<std::string_view> lines,
                       std::string_view target) {
  return LayoutFinder(text, lines, target).find();
}

}  // namespace stela
