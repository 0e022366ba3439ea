#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "base/memory.hpp"

namespace stela {

using Cells = std::vector<std::string_view>;

/// The lines of a text that hold anything but separators and comments, without those comments.
struct Lines {
  explicit Lines(std::string_view text);

  std::unique_ptr<std::byte, FreeMemory> storage;
  std::span<std::string_view> all;
};

/// The cells of a line, without their quotes and surrounding blanks. A space as `separator` stands
/// for any run of blanks. Empty cells at the end are dropped.
void split_cells(std::string_view line, char separator, Cells& cells);
Cells split_cells(std::string_view line, char separator);

/// The number, from 1, of the line of `text` on which `part` of it starts.
size_t line_number(std::string_view text, std::string_view part);

}  // namespace stela
