#include "io/strings.hpp"

#include <iconv.h>

#include <algorithm>
#include <format>

#include "base/error.hpp"

namespace stela {

bool is_identifier(std::string_view name) {
  const auto allowed = [](char c) { return is_letter(c) || is_digit(c) || c == '_'; };
  return !name.empty() && name.size() <= 63 && is_letter(name[0]) &&
         std::all_of(name.begin(), name.end(), allowed);
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lowercase(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string result;
  for (const std::string& part : parts) {
    if (&part != parts.data()) result += separator;
    result += part;
  }
  return result;
}

std::string printable(std::string_view text) {
  std::string result(text);
  std::replace_if(
      result.begin(), result.end(), [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return result;
}

std::string excerpt(std::string_view text) {
  constexpr size_t longest = 40;
  return std::format("'{}{}'", printable(text.substr(0, longest)),
                     text.size() > longest ? "..." : "");
}

std::string to_utf8(std::string text, const char* encoding) {
  std::string result(2 * text.size(), '\0');
  char* from = text.data();
  char* to = result.data();
  size_t unread = text.size();
  size_t room = result.size();
  iconv_t converter = iconv_open("UTF-8", encoding);
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  if (unread != 0) throw Error(std::format("the text is not valid {}", encoding));
  result.resize(result.size() - room);
  return result;
}

}  // namespace stela
