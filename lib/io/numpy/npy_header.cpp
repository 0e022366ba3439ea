#include "io/numpy/npy_header.hpp"

#include <bit>
#include <charconv>
#include <format>
#include <set>

#include "io/strings.hpp"

namespace stela {
namespace {

constexpr size_t kLongestHeader = 1 << 20;

/// Reads the Python literal in a header: {'descr': '<f8', 'fortran_order': True, 'shape': (2, 3)}.
class LiteralParser {
 public:
  explicit LiteralParser(std::string_view text) : rest_(text) {}

  NpyHeader dictionary() {
    NpyHeader header;
    std::set<std::string> keys;
    expect("{");
    while (!accept("}")) {
      const std::string key = string();
      expect(":");
      if (key == "descr") {
        header.descr = accept("[") ? skip_list() : string();
      } else if (key == "fortran_order") {
        header.fortran_order = boolean();
      } else if (key == "shape") {
        header.shape = tuple();
      } else {
        fail();
      }
      keys.insert(key);
      accept(",");
    }
    if (keys.size() != 3) fail();
    return header;
  }

 private:
  [[noreturn]] void fail() const {
    throw Error("the .npy header is damaged at " + excerpt(trimmed(rest_)));
  }

  bool accept(std::string_view token) {
    rest_ = trimmed(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail();
  }

  bool boolean() {
    if (accept("True")) return true;
    expect("False");
    return false;
  }

  std::string string() {
    const std::string_view quote = accept("\"") ? "\"" : "'";
    if (quote == "'") expect(quote);
    const size_t end = rest_.find(quote);
    if (end == std::string_view::npos) fail();
    std::string text(rest_.substr(0, end));
    rest_.remove_prefix(end + 1);
    return text;
  }

  std::string skip_list() {
    for (size_t depth = 1; depth > 0;) {
      if (accept("[")) {
        ++depth;
      } else if (accept("]")) {
        --depth;
      } else if (rest_.empty() || rest_.front() == '\'' || rest_.front() == '"') {
        string();
      } else {
        rest_.remove_prefix(1);
      }
    }
    return {};
  }

  std::vector<size_t> tuple() {
    std::vector<size_t> sizes;
    expect("(");
    while (!accept(")")) {
      const char* last = rest_.data() + rest_.size();
      const auto [end, error] = std::from_chars(rest_.data(), last, sizes.emplace_back());
      if (error != std::errc() || sizes.size() > 64) fail();
      rest_ = {end, last};
      accept("L");  // Python 2 on Windows
      accept(",");
    }
    return sizes;
  }

  std::string_view rest_;
};

}  // namespace

NpyHeader read_npy_header(Bytes& bytes) {
  const std::string start = bytes.text(0, 12);
  if (start.size() < 12) throw Error("the .npy header is cut short");
  const auto byte = [&](size_t at) -> size_t { return static_cast<unsigned char>(start[at]); };
  const size_t version = byte(6);
  if (version < 1 || version > 3) {
    throw Error(std::format("it is .npy version {}; versions 1 to 3 can be read", version));
  }
  const size_t offset = version == 1 ? 10 : 12;
  const size_t length =
      byte(8) | byte(9) << 8 | (version == 1 ? 0 : byte(10) << 16 | byte(11) << 24);
  if (length > kLongestHeader) throw Error("the .npy header is longer than 1 MiB");
  if (offset + length > bytes.size()) throw Error("the .npy header is cut short");
  NpyHeader header = LiteralParser(bytes.text(offset, length)).dictionary();
  header.data_offset = offset + length;
  return header;
}

std::string make_npy_header(const RawArray& array) {
  std::string shape = std::format("{:n}", array.shape);
  if (array.shape.size() == 1) shape += ',';
  std::string literal = std::format(
      "{{'descr': '{}{}{}', 'fortran_order': {}, 'shape': ({}), }}",
      std::endian::native == std::endian::little ? '<' : '>', array.element.kind,
      array.element.size, array.fortran_order && array.shape.size() > 1 ? "True" : "False", shape);
  // NumPy pads so that the entries start at a multiple of 64 bytes. The length fits in one byte.
  constexpr size_t preamble = 10;
  const size_t length = 64 * divide_up(preamble + literal.size() + 1, 64) - preamble;
  literal.resize(length - 1, ' ');
  return std::format("{}\x01{}{}{}{}\n", kNpyMagic, '\0', static_cast<char>(length), '\0', literal);
}

}  // namespace stela
