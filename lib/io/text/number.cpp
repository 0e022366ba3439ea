#include "io/text/number.hpp"

#include <fast_float/fast_float.h>

#include <string>

#include "io/strings.hpp"

namespace stela {
namespace {

bool is_imaginary_unit(std::string_view text) { return text == "i" || text == "j"; }

std::optional<Number> parse_plain(std::string_view text, char decimal_mark) {
  // NumPy brackets complex numbers. Around a real one, brackets may be an accountant's minus.
  const bool bracketed = text.starts_with('(') && text.ends_with(')');
  if (bracketed) text = trimmed(text.substr(1, text.size() - 2));
  double first = 0;
  if (!take_real(text, decimal_mark, first)) return std::nullopt;
  if (text.empty() && !bracketed) return Number{first};
  if (is_imaginary_unit(text)) return Number{0, first, true};

  text = trimmed(text);
  const bool negative = text.starts_with('-');
  if (!negative && !text.starts_with('+')) return std::nullopt;
  text = trimmed(text.substr(1));  // a second sign may follow: NumPy has written "1+-2j"
  double second = 0;
  if (!take_real(text, decimal_mark, second) || !is_imaginary_unit(text)) return std::nullopt;
  return Number{first, negative ? -second : second, true};
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
}

}  // namespace

bool take_real(std::string_view& text, char decimal_mark, double& value) {
  const char* first = text.data();
  const char* last = first + text.size();
  if (text.starts_with('+') && !text.starts_with("+-")) ++first;
  const fast_float::parse_options options(fast_float::chars_format::general, decimal_mark);
  const auto [end, error] = fast_float::from_chars_advanced(first, last, value, options);
  if (error == std::errc::invalid_argument) return false;
  text = {end, last};
  return true;
}

std::optional<double> parse_real(std::string_view text, char decimal_mark) {
  double value = 0;
  if (!take_real(text, decimal_mark, value) || !text.empty()) return std::nullopt;
  return value;
}

std::optional<Number> parse_number(std::string_view cell, char decimal_mark) {
  if (const std::optional<Number> number = parse_plain(cell, decimal_mark)) return number;
  if (cell.size() > 200) return std::nullopt;
  std::string text = lowercase(cell);
  if (text == "true" || text == "false") return Number{text == "true" ? 1.0 : 0.0};
  replace_all(text, "\u2212", "-");  // the typographic minus
  replace_all(text, "\u00a0", " ");  // the no-break space
  replace_all(text, "d+", "e+");     // Fortran's exponent
  replace_all(text, "d-", "e-");
  return parse_plain(trimmed(text), decimal_mark);
}

}  // namespace stela
