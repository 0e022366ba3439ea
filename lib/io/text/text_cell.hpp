#pragma once

#include <initializer_list>
#include <string_view>

// What a cell of a text table looks like.
namespace stela {

/// With either decimal mark.
bool is_number(std::string_view cell);
bool is_digits(std::string_view cell);
bool is_integer(std::string_view cell);
/// As "2mV" does.
bool starts_like_number(std::string_view cell);
/// A name, as opposed to a number, a mistyped number such as "2O", or a missing one such as "NA".
bool is_word(std::string_view cell);
/// In either case; `words` are in lower case.
bool is_one_of(std::string_view cell, std::initializer_list<std::string_view> words);

}  // namespace stela
