#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stela {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

/// Whether MATLAB takes it as the name of a variable.
bool is_identifier(std::string_view name);

std::string_view trimmed(std::string_view text);
std::string lowercase(std::string_view text);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// Text from a file with its control characters replaced, so that it is one harmless line.
std::string printable(std::string_view text);
/// The same, shortened and in quotes, for a message.
std::string excerpt(std::string_view text);

/// Throws an Error if `text` is not valid in `encoding`, which is a name that iconv knows.
std::string to_utf8(std::string text, const char* encoding);

}  // namespace stela
