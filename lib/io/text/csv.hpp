#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/record.hpp"

namespace stela {

/// A line of a CSV table. Text that a spreadsheet would run as a formula gets a leading apostrophe.
std::string csv_line(const std::vector<Value>& cells);

/// The rows under a header, as read_table() gives them, without such apostrophes.
std::vector<Record> parse_csv_table(std::string_view text);

}  // namespace stela
