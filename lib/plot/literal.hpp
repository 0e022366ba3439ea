#pragma once

#include <string>
#include <string_view>

namespace stela::plot {

/// Text as a gnuplot string. Within single quotes nothing acts as a command, a macro or an escape.
inline std::string literal(std::string_view text) {
  std::string quoted = "'";
  for (const unsigned char byte : text) {
    if (byte == '\'') {
      quoted += R"('."'".')";  // gnuplot misreads a doubled quote at the start of a string
    } else {
      quoted += static_cast<char>(byte < ' ' ? ' ' : byte);
    }
  }
  return quoted + '\'';
}

}  // namespace stela::plot
