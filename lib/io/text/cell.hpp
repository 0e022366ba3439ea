#pragma once

#include <initializer_list>
#include <string_view>

// What a cell of a text table looks like.
namespace stela {

/// With either decimal mark.
bool is_number(std::string_view cell);
bool is_digits(std::string_view cell);
bool is_integer(std::string_view cell);
/// A name, as opposed to a number, a mistyped number such as "2O", or a missing one such as "NA".
bool is_word(std::string_view cell);
/// A date, a time or a period: "2024-01-31", "31.01.2024", "12:30", "2024Q1", "3 days 04:00".
bool is_date(std::string_view cell);
/// What may name a row, and is no number with a unit: a word, a date, or an interval "(0, 1]".
bool is_label(std::string_view cell);
/// In either case; `words` are in lower case.
bool is_one_of(std::string_view cell, std::initializer_list<std::string_view> words);

}  // namespace stela
