#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/memory.hpp"

namespace stela {

using Cells = std::vector<std::string_view>;

/// Takes the lines of a text that hold anything but separators and comments, without those.
class LineCursor {
 public:
  explicit LineCursor(std::string_view text);

  /// Empty at the end.
  std::string_view next();
  /// The rest in pieces of whole lines, for several threads.
  std::vector<LineCursor> pieces() const;
  /// No more lines than these remain.
  size_t most_lines() const;

 private:
  std::string_view rest_;
  char ending_;
  bool may_have_hash_ = true;
};

/// All such lines.
struct Lines {
  explicit Lines(std::string_view text);

  std::unique_ptr<std::byte, FreeMemory> storage;
  std::span<std::string_view> all;
};

/// Removes the first cell from `line`, and returns it without its quotes and surrounding blanks. A
/// space as `separator` stands for any run of blanks.
std::string_view take_cell(std::string_view& line, char separator);
/// All the cells, but for empty ones at the end.
void split_cells(std::string_view line, char separator, Cells& cells);
Cells split_cells(std::string_view line, char separator);

/// A cell's text, in which a quotation mark stands twice.
std::string unescaped(std::string_view cell);

/// Throws an Error about a cell, from 0, of the line of `text` on which `part` of it starts.
[[noreturn]] void fail_at(std::string_view text, std::string_view part, size_t col,
                          std::string_view cause);
/// The number, from 1, of the line of `text` on which `part` of it starts.
size_t line_number(std::string_view text, std::string_view part);

}  // namespace stela
