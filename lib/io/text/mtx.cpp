#include "io/text/mtx.hpp"

#include <algorithm>
#include <charconv>
#include <complex>
#include <format>

#include "base/error.hpp"
#include "base/threads.hpp"
#include "io/entries/sparse.hpp"
#include "io/strings.hpp"
#include "io/text/lines.hpp"
#include "io/text/number.hpp"

namespace stela {
namespace {

/// The first line: "%%MatrixMarket matrix coordinate real symmetric".
struct Banner {
  bool coordinate = false;
  std::string field;
  std::string symmetry;

  bool general() const { return symmetry == "general"; }
  bool skew() const { return symmetry == "skew-symmetric"; }
  size_t numbers_per_value() const { return field == "pattern" ? 0 : field == "complex" ? 2 : 1; }
  std::complex<double> mirrored(std::complex<double> value) const {
    return skew() ? -value : symmetry == "hermitian" ? std::conj(value) : value;
  }
};

Banner parse_banner(std::string_view text) {
  text = trimmed(text);
  const std::string line = lowercase(trimmed(text.substr(0, text.find_first_of("\r\n"))));
  Cells words = split_cells(line, ' ');
  words.resize(5);
  const auto require = [&](size_t index, std::initializer_list<std::string_view> known) {
    if (std::find(known.begin(), known.end(), words[index]) != known.end()) return;
    throw Error(std::format("the MatrixMarket banner has {} where it needs {}",
                            excerpt(words[index]), join({known.begin(), known.end()}, " or ")));
  };
  require(1, {"matrix"});
  require(2, {"array", "coordinate"});
  require(3, {"real", "double", "integer", "unsigned-integer", "complex", "pattern"});
  require(4, {"general", "symmetric", "skew-symmetric", "hermitian"});
  if (words[3] == "pattern") require(2, {"coordinate"});
  return {words[2] == "coordinate", std::string(words[3]), std::string(words[4])};
}

/// Takes the numbers of one line of `text`, in turn.
class LineParser {
 public:
  LineParser(std::string_view text, std::string_view line, size_t numbers)
      : text_(text), line_(line), rest_(line), numbers_(numbers) {}

  size_t count() {
    skip_blanks();
    size_t value = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
    if (error != std::errc() || (end != rest_.end() && !is_blank(*end)))
      fail(excerpt(next_cell()) + " is not a count");
    rest_ = {end, rest_.end()};
    return value;
  }

  double real() {
    skip_blanks();
    const std::string_view start = rest_;
    if (double value = 0; take_real(rest_, '.', value) && (rest_.empty() || is_blank(rest_[0])))
      return value;
    rest_ = start;
    const std::string_view cell = next_cell();
    const std::optional<Number> number = parse_number(cell, '.');
    if (!number || number->complex) fail(excerpt(cell) + " is not a number");
    return number->real;
  }

  void end() const {
    if (!trimmed(rest_).empty()) fail_count();
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw Error(std::format("line {}: {}", line_number(text_, line_), cause));
  }

 private:
  void skip_blanks() {
    while (!rest_.empty() && is_blank(rest_[0])) rest_.remove_prefix(1);
  }

  std::string_view next_cell() {
    skip_blanks();
    const std::string_view cell(rest_.begin(), std::ranges::find_if(rest_, is_blank));
    if (cell.empty()) fail_count();
    rest_.remove_prefix(cell.size());
    return cell;
  }

  [[noreturn]] void fail_count() const {
    fail(std::format("expected {} numbers, found {}", numbers_, split_cells(line_, ' ').size()));
  }

  std::string_view text_;
  std::string_view line_;
  std::string_view rest_;
  size_t numbers_;
};

/// The entries on some consecutive lines.
struct Entries {
  size_t count = 0;
  std::vector<std::uint32_t> places;  ///< in a coordinate list, the row and column of each from 0
  std::vector<double> numbers;
};

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), banner_(parse_banner(text)) {
    LineCursor lines(text);
    const std::string_view line = lines.next();
    if (line.empty()) throw Error("the line with the matrix's size is missing");
    LineParser sizes(text, line, banner_.coordinate ? 3 : 2);
    layout_ = {sizes.count(), sizes.count(), banner_.field == "complex"};
    const double promised =
        banner_.coordinate ? static_cast<double>(sizes.count()) : array_entries();
    sizes.end();
    if (!banner_.general() && layout_.rows != layout_.cols) {
      sizes.fail(std::format("a {} matrix must be square", banner_.symmetry));
    }
    require_memory(std::min(16 * promised, 4 * static_cast<double>(text.size())), "its entries");
    const std::vector<LineCursor> pieces = lines.pieces();
    pieces_.resize(pieces.size());
    parallel_for(pieces.size(), [&](size_t i) { pieces_[i] = parse_entries(pieces[i]); });
    size_t found = 0;
    for (const Entries& piece : pieces_) found += piece.count;
    if (promised != static_cast<double>(found)) {
      sizes.fail(std::format("it promises {:.0f} entries but {} follow", promised, found));
    }
  }

  Reader matrix(const std::string& name) const {
    if (banner_.coordinate) return {name, compress(layout_, std::bind_front(&Parser::list, this))};
    const Array dense = Array::zeros(layout_);
    list([&](size_t row, size_t col, std::complex<double> value) {
      double* entry = &dense.reals<double>()(row * layout_.group(), col);
      entry[0] = value.real();
      if (layout_.complex) entry[1] = value.imag();
    });
    return {name, dense};
  }

 private:
  double array_entries() const {
    const auto rows = static_cast<double>(layout_.rows);
    if (banner_.general()) return rows * static_cast<double>(layout_.cols);
    return rows * (rows + (banner_.skew() ? -1 : 1)) / 2;
  }

  Entries parse_entries(LineCursor lines) const {
    const size_t places = banner_.coordinate ? 2 : 0;
    const size_t numbers = banner_.numbers_per_value();
    Entries entries;
    const size_t most = lines.most_lines();
    entries.places.reserve(places * most);
    entries.numbers.reserve(numbers * most);
    for (std::string_view line; !(line = lines.next()).empty(); ++entries.count) {
      LineParser parser(text_, line, places + numbers);
      if (banner_.coordinate) {
        const size_t row = parser.count();
        const size_t col = parser.count();
        if (row == 0 || row > layout_.rows || col == 0 || col > layout_.cols) {
          parser.fail(std::format("({}, {}) is outside the {} matrix, counting from 1", row, col,
                                  layout_.shape()));
        }
        entries.places.push_back(static_cast<std::uint32_t>(row - 1));
        entries.places.push_back(static_cast<std::uint32_t>(col - 1));
      }
      for (size_t part = 0; part < numbers; ++part) entries.numbers.push_back(parser.real());
      parser.end();
    }
    return entries;
  }

  /// Gives each entry, and its mirror image if the file has only a triangle.
  void list(const AddEntry& add) const {
    const size_t numbers = banner_.numbers_per_value();
    const bool general = banner_.general();
    const size_t below = banner_.skew() ? 1 : 0;
    std::optional<bool> upper;
    size_t i = below;
    size_t j = 0;
    for (const Entries& piece : pieces_) {
      for (size_t k = 0; k < piece.count; ++k) {
        const double* parts = piece.numbers.data() + k * numbers;
        const std::complex value(numbers == 0 ? 1 : parts[0], numbers == 2 ? parts[1] : 0);
        if (banner_.coordinate)
          std::tie(i, j) = std::pair{piece.places[2 * k], piece.places[2 * k + 1]};
        add(i, j, value);
        if (!general && i != j) {
          if (upper.value_or(i < j) != (i < j)) {
            throw Error(std::format("a {} matrix must list only one triangle", banner_.symmetry));
          }
          upper = i < j;
          add(j, i, banner_.mirrored(value));
        }
        if (++i < layout_.rows) continue;
        ++j;
        i = general ? 0 : j + below;
      }
    }
  }

  std::string_view text_;
  Banner banner_;
  Layout layout_;
  std::vector<Entries> pieces_;
};

}  // namespace

Reader parse_matrix_market(std::string_view text, const std::string& name) {
  return Parser(text).matrix(name);
}

}  // namespace stela
