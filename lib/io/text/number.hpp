#pragma once

#include <optional>
#include <string_view>

namespace stela {

struct Number {
  double real = 0;
  double imag = 0;
  bool complex = false;
};

/// Reads the real number that opens `text` and removes it from there. False if there is none.
bool take_real(std::string_view& text, char decimal_mark, double& value);

/// All of `text` as a real number, correctly rounded; "inf" and "nan" count.
std::optional<double> parse_real(std::string_view text, char decimal_mark = '.');

/// A cell in any spelling: "+1.5", "1.5D+03", "TRUE", "(1+2j)", "1 - 2i", "3i".
std::optional<Number> parse_number(std::string_view cell, char decimal_mark);

}  // namespace stela
