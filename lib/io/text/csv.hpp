#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/record.hpp"

namespace stela {

/// Text as a cell, in quotes if it needs them or with `quote`. What a spreadsheet would run as a
/// formula gets a leading apostrophe.
std::string csv_text(std::string text, bool quote = false);
/// A line of a CSV table.
std::string csv_line(const std::vector<Value>& cells);

/// The rows under a header, as read_table() gives them, without such apostrophes.
std::vector<Record> parse_csv_table(std::string_view text);

}  // namespace stela
