#include "io/text/text_cell.hpp"

#include <algorithm>

#include "io/strings.hpp"
#include "io/text/number.hpp"

namespace stela {
namespace {

bool is_letter_of_any_script(char c) { return is_letter(c) || (c & 0x80) != 0; }

}  // namespace

bool is_number(std::string_view cell) { return parse_number(cell, '.') || parse_number(cell, ','); }

bool is_digits(std::string_view cell) {
  return !cell.empty() && std::all_of(cell.begin(), cell.end(), is_digit);
}

bool is_integer(std::string_view cell) {
  return is_digits(cell.substr(cell.starts_with('-') ? 1 : 0));
}

bool starts_like_number(std::string_view cell) {
  return !cell.empty() && !is_letter_of_any_script(cell.front());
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

bool is_one_of(std::string_view cell, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), lowercase(cell)) != words.end();
}

}  // namespace stela
