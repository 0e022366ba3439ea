#pragma once

#include <algorithm>
#include <cctype>
#include <format>
#include <string>

namespace stela::plot {

/// Text as a gnuplot string. Escaping all punctuation leaves no quote, backquote or macro.
inline std::string literal(std::string_view text) {
  std::string escaped = "\"";
  for (const unsigned char byte : text) {
    if (std::isalnum(byte) != 0 || byte >= 0x80) {
      escaped += static_cast<char>(byte);
    } else {  // gnuplot reads four octal digits after a leading zero, else three
      escaped += std::format("\\{:0{}o}", std::max<int>(byte, ' '), byte < 0100 ? 4 : 3);
    }
  }
  return escaped + '"';
}

}  // namespace stela::plot
