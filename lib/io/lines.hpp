#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stela {

using Cells = std::vector<std::string_view>;

/// The lines of `text` that hold anything but separators and comments, without those comments.
std::vector<std::string_view> content_lines(std::string_view text);

/// The cells of a line, without their quotes and surrounding blanks. A space as `separator` stands
/// for any run of blanks. Empty cells at the end are dropped.
void split_cells(std::string_view line, char separator, Cells& cells);
Cells split_cells(std::string_view line, char separator);

/// The number, from 1, of the line of `text` on which `part` of it starts.
size_t line_number(std::string_view text, std::string_view part);

}  // namespace stela
