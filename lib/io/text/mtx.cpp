#include "io/text/mtx.hpp"

#include <algorithm>
#include <charconv>
#include <complex>
#include <format>

#include "base/error.hpp"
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

class Parser {
 public:
  explicit Parser(std::string_view text)
      : text_(text), banner_(parse_banner(text)), content_(text), lines_(content_.all) {}

  Array parse() {
    if (lines_.empty()) throw Error("the line with the matrix's size is missing");
    next_line(banner_.coordinate ? 3 : 2);
    const Layout layout{count(0), count(1), banner_.field == "complex"};
    if (!banner_.general() && layout.rows != layout.cols) {
      fail(std::format("a {} matrix must be square", banner_.symmetry));
    }
    const double promised =
        banner_.coordinate ? static_cast<double>(count(2)) : array_entries(layout);
    if (promised != static_cast<double>(lines_.size() - 1)) {
      fail(std::format("it promises {:.0f} entries but {} follow", promised, lines_.size() - 1));
    }
    matrix_ = Array::zeros(layout);
    banner_.coordinate ? read_coordinates() : read_array();
    return matrix_;
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw Error(std::format("line {}: {}", line_number(text_, lines_[next_ - 1]), cause));
  }

  void next_line(size_t numbers) {
    split_cells(lines_[next_++], ' ', cells_);
    if (cells_.size() != numbers)
      fail(std::format("expected {} numbers, found {}", numbers, cells_.size()));
  }

  size_t count(size_t cell) const {
    size_t value = 0;
    const char* last = cells_[cell].data() + cells_[cell].size();
    const auto [end, error] = std::from_chars(cells_[cell].data(), last, value);
    if (error != std::errc() || end != last) fail(excerpt(cells_[cell]) + " is not a count");
    return value;
  }

  double real(size_t cell) const {
    const std::optional<Number> number = parse_number(cells_[cell], '.');
    if (!number || number->complex) fail(excerpt(cells_[cell]) + " is not a number");
    return number->real;
  }

  std::complex<double> value(size_t cell) const {
    const size_t numbers = banner_.numbers_per_value();
    return {numbers == 0 ? 1 : real(cell), numbers == 2 ? real(cell + 1) : 0};
  }

  double array_entries(const Layout& layout) const {
    const auto rows = static_cast<double>(layout.rows);
    if (banner_.general()) return rows * static_cast<double>(layout.cols);
    return rows * (rows + (banner_.skew() ? -1 : 1)) / 2;
  }

  /// A repeated coordinate adds to its entry, as in SciPy and MATLAB.
  void add(size_t row, size_t col, std::complex<double> number) {
    double* entry = &matrix_.reals<double>()(row * matrix_.layout().group(), col);
    const auto add_part = [](double& sum, double part) { sum = sum == 0 ? part : sum + part; };
    add_part(entry[0], number.real());
    if (matrix_.complex()) add_part(entry[1], number.imag());
  }

  void add_with_mirror(size_t i, size_t j, std::complex<double> number) {
    add(i, j, number);
    if (banner_.general() || i == j) return;
    add(j, i,
        banner_.skew()                    ? -number
        : banner_.symmetry == "hermitian" ? std::conj(number)
                                          : number);
  }

  void read_array() {
    for (size_t col = 0; next_ < lines_.size(); ++col) {
      const size_t top = banner_.general() ? 0 : col + (banner_.skew() ? 1 : 0);
      for (size_t row = top; row < matrix_.rows(); ++row) {
        next_line(banner_.numbers_per_value());
        add_with_mirror(row, col, value(0));
      }
    }
  }

  void read_coordinates() {
    bool above = false;
    bool below = false;
    while (next_ < lines_.size()) {
      next_line(2 + banner_.numbers_per_value());
      const size_t row = count(0);
      const size_t col = count(1);
      if (row == 0 || row > matrix_.rows() || col == 0 || col > matrix_.cols()) {
        fail(std::format("({}, {}) is outside the {} matrix, counting from 1", row, col,
                         matrix_.layout().shape()));
      }
      above = above || row < col;
      below = below || row > col;
      if (above && below && !banner_.general()) {
        fail(std::format("a {} matrix must list only one triangle", banner_.symmetry));
      }
      add_with_mirror(row - 1, col - 1, value(2));
    }
  }

  std::string_view text_;
  Banner banner_;
  Lines content_;
  std::span<std::string_view> lines_;
  size_t next_ = 0;
  Cells cells_;
  Array matrix_;
};

}  // namespace

Array parse_matrix_market(std::string_view text) { return Parser(text).parse(); }

}  // namespace stela
