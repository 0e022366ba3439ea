#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "base/array.hpp"

/// Strict readers of option values. Each throws a UsageError that says what it expected.
namespace stela::cli {

template <class T>
using Parser = std::function<T(std::string_view)>;

/// Any text but the empty one, which is usually an unset shell variable.
std::string text(std::string_view value);

/// A whole number in decimal, within bounds.
Parser<std::uint64_t> whole(std::uint64_t least,
                            std::uint64_t most = std::numeric_limits<std::int64_t>::max());

/// A finite number, within bounds.
Parser<double> number(double least = std::numeric_limits<double>::lowest(),
                      double most = std::numeric_limits<double>::max());

/// A finite number above zero.
double positive(std::string_view value);

Parser<std::string> one_of(std::vector<std::string> names);

/// "f32" or "f64".
Precision precision(std::string_view value);

/// Values separated by commas.
Parser<std::vector<double>> list_of(Parser<double> item);
std::vector<std::string> words(std::string_view value);

/// "a, b or c", for help texts and messages.
std::string alternatives(const std::vector<std::string>& names);

}  // namespace stela::cli
