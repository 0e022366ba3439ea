#include "io/text/cell.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "io/strings.hpp"
#include "io/text/number.hpp"

namespace stela {
namespace {

bool is_letter_of_any_script(char c) { return is_letter(c) || (c & 0x80) != 0; }

/// As "2mV" and "€5" do.
bool starts_like_number(std::string_view cell) {
  const auto opens = [&](std::string_view sign) { return cell.starts_with(sign); };
  return !cell.empty() && (!is_letter_of_any_script(cell.front()) ||
                           std::ranges::any_of(std::array{"€", "£", "¥", "\u2212"}, opens));
}

/// With each run of digits as a 9, or as a 3 if it has three, which may be a group of thousands.
std::string pattern_of(std::string_view cell) {
  std::string pattern;
  for (size_t at = 0; at < cell.size();) {
    const size_t digits = std::min(cell.find_first_not_of("0123456789", at), cell.size()) - at;
    pattern += digits == 0 ? cell[at] : digits == 3 ? '3' : '9';
    at += std::max(digits, 1UZ);
  }
  return pattern;
}

}  // namespace

bool is_number(std::string_view cell) { return parse_number(cell, '.') || parse_number(cell, ','); }

bool is_digits(std::string_view cell) {
  return !cell.empty() && std::all_of(cell.begin(), cell.end(), is_digit);
}

bool is_integer(std::string_view cell) {
  return is_digits(cell.substr(cell.starts_with('-') ? 1 : 0));
}

bool is_word(std::string_view cell) {
  if (std::none_of(cell.begin(), cell.end(), is_letter_of_any_script) || is_number(cell))
    return false;
  if (is_one_of(cell, {"na", "n/a", "<na>", "null", "none"}) || cell.starts_with('#')) return false;
  if (cell.starts_with("\xef\xbc")) return false;  // full-width digits, in UTF-8
  if (std::none_of(cell.begin(), cell.end(), is_digit)) return true;
  const bool like_x1 =
      !starts_like_number(cell) && cell.find_first_of(".,") == std::string_view::npos;
  const auto strange = [](char c) { return is_letter(c) && c != 'e' && c != 'E'; };
  return like_x1 || std::count_if(cell.begin(), cell.end(), strange) >= 2;
}

bool is_date(std::string_view cell) {
  std::string pattern = pattern_of(cell.substr(0, 32));
  if (pattern.starts_with("9.9.9")) return true;
  std::ranges::replace(pattern, '3', '9');
  const auto opens = [&](std::string_view start) { return pattern.starts_with(start); };
  const bool named_month = (opens("9-") || opens("9 ")) && pattern.size() > 5 &&
                           is_word(pattern.substr(2, 3)) && pattern.ends_with('9');
  return (named_month ||
          std::ranges::any_of(std::array{"9-9", "9/9/9", "9:9", "9Q9", "9 days"}, opens)) &&
         !is_number(cell);
}

bool is_label(std::string_view cell) {
  const bool interval = (cell.starts_with('(') || cell.starts_with('[')) && cell.contains(", ");
  return (is_word(cell) && !starts_like_number(cell)) || is_date(cell) || interval;
}

bool is_one_of(std::string_view cell, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), lowercase(cell)) != words.end();
}

}  // namespace stela
