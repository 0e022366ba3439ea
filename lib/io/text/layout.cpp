#include "io/text/layout.hpp"

#include <algorithm>
#include <format>

#include "base/error.hpp"
#include "io/strings.hpp"
#include "io/text/cell.hpp"
#include "io/text/dialect.hpp"
#include "io/text/header.hpp"

namespace stela {
namespace {

constexpr size_t npos = std::string_view::npos;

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

class LayoutFinder {
 public:
  LayoutFinder(std::string_view text, std::span<std::string_view> lines, std::string_view target)
      : text_(text), target_(target), grid_{lines} {}

  TextLayout find() {
    refuse_octave_text(text_);
    if (rows().empty()) throw Error("it holds no numbers");
    grid_.separator = find_separator(rows());
    drop_margin();
    const Header header = find_header(text_, grid_, target_);
    header_ = header.cells;
    header_line_ = header.line;
    grid_ = grid_.below(header.lines);
    width_ = find_width();
    refuse_decimal_commas();
    find_labels();
    refuse_total_row();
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
    fail_at(text_, place, 0, cause);
  }

  /// A sheet's table need not start in its first column.
  void drop_margin() {
    const auto indented = [&](std::string_view row) { return row.starts_with(grid_.separator); };
    while (grid_.separator != ' ' && rows().size() > 1 && std::ranges::all_of(rows(), indented)) {
      for (std::string_view& row : rows()) row.remove_prefix(1);
    }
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
    if (col == 0 && (is_unnamed(header_[0]) || has_row_names(grid_))) return true;
    // A further level of pandas' index.
    if (leading && is_unnamed(header_[col]) && std::ranges::all_of(grid_.column(col), is_integer))
      return true;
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

  void refuse_total_row() const {
    if (header_.empty() || labels_.empty()) return;
    const std::string_view name = grid_.cell(rows().size() - 1, labels_.front());
    if (!is_one_of(name, {"total", "totals", "grand total", "sum", "mean", "average"})) return;
    fail(name, std::format("the last row, {}, could be data or a summary; delete it, or rename it",
                           excerpt(name)));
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
