#include "base/wrap.hpp"

#include <algorithm>

namespace stela {

double text_width(std::string_view text) {
  const auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
  return static_cast<double>(std::ranges::count_if(text, starts_character));
}

std::vector<std::string> wrap(std::string_view text, double width, std::string_view separator) {
  std::vector<std::string> lines;
  while (text_width(text) > width && text.contains(separator)) {
    const auto line_to = [&](size_t at) { return text.substr(0, at + separator.size() - 1); };
    size_t end = text.find(separator);
    for (size_t at = end; at != text.npos && text_width(line_to(at)) <= width;
         at = text.find(separator, at + 1)) {
      end = at;
    }
    lines.emplace_back(line_to(end));
    text.remove_prefix(end + separator.size());
  }
  if (!text.empty()) lines.emplace_back(text);
  return lines;
}

}  // namespace stela
