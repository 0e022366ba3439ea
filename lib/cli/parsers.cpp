#include "cli/parsers.hpp"

#include <algorithm>
#include <charconv>
#include <format>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace stela::cli {
namespace {

[[noreturn]] void expected(std::string_view wanted, std::string_view value) {
  throw UsageError(std::format("expected {}, not '{}'", wanted, value));
}

}  // namespace

std::string text(std::string_view value) {
  if (value.empty()) throw UsageError("its value is empty");
  return std::string(value);
}

Parser<std::uint64_t> whole(std::uint64_t least, std::uint64_t most) {
  return [=](std::string_view value) {
    std::uint64_t count = 0;
    const char* end = value.data() + value.size();
    const auto [stop, error] = std::from_chars(value.data(), end, count);
    if (error == std::errc::result_out_of_range || count > most) {
      expected(std::format("a whole number of at most {}", most), value);
    }
    if (error != std::errc() || stop != end || count < least) {
      expected(std::format("a whole number of at least {}", least), value);
    }
    return count;
  };
}

Parser<double> number(double least, double most) {
  using Limits = std::numeric_limits<double>;
  return [=](std::string_view value) {
    const std::optional<double> read = to_number(value);
    if (read && least <= *read && *read <= most) return *read;
    if (most != Limits::max()) expected(std::format("a number from {} to {}", least, most), value);
    if (least == Limits::lowest()) expected("a finite number", value);
    expected(std::format("a finite number of at least {}", least), value);
  };
}

double positive(std::string_view value) {
  const double read = to_number(value).value_or(0);
  if (read <= 0 || read > std::numeric_limits<double>::max()) {
    expected("a finite number above 0", value);
  }
  return read;
}

Parser<std::string> one_of(std::vector<std::string> names) {
  return [known = std::move(names)](std::string_view value) {
    if (std::count(known.begin(), known.end(), value) == 0) expected(alternatives(known), value);
    return std::string(value);
  };
}

Precision precision(std::string_view value) {
  return one_of({"f32", "f64"})(value) == "f32" ? Precision::f32 : Precision::f64;
}

Parser<std::vector<double>> list_of(Parser<double> item) {
  return [read = std::move(item)](std::string_view value) {
    std::vector<double> items;
    for (const std::string_view part : split(value, ',')) items.push_back(read(part));
    return items;
  };
}

std::vector<std::string> words(std::string_view value) {
  std::vector<std::string> items;
  for (const std::string_view part : split(value, ',')) {
    if (part.empty()) expected("names separated by commas", value);
    items.emplace_back(part);
  }
  return items;
}

std::string alternatives(const std::vector<std::string>& names) {
  std::string list;
  for (size_t i = 0; i < names.size(); ++i) {
    if (i > 0) list += i + 1 == names.size() ? " or " : ", ";
    list += names[i];
  }
  return list;
}

}  // namespace stela::cli
