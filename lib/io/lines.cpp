#include "io/lines.hpp"

#include <algorithm>

#include "base/memory.hpp"
#include "io/strings.hpp"

namespace stela {
namespace {

constexpr size_t npos = std::string_view::npos;

/// A spreadsheet writes a failed cell as #N/A, #DIV/0!, #NAME? and so on, in its own language.
/// Taking that for a comment would drop numbers silently.
bool is_failed_cell(std::string_view text) {
  const std::string_view word = text.substr(0, text.find_first_of(",; \t"));
  if (word.size() < 3) return false;
  if (word.find_first_not_of('#') == npos) {  // a column too narrow for its number
    return word.size() < text.size() && text[word.size()] != ' ';
  }
  const bool capitals = word[1] >= 'A' && word[1] <= 'Z' && (word[2] < 'a' || word[2] > 'z');
  return capitals && (word.ends_with('!') || word.ends_with('?') || word.size() <= 4);
}

std::string_view without_comment(std::string_view line) {
  const std::string_view start = trimmed(line);
  if (start.starts_with('%') || start.starts_with("//")) return {};
  for (size_t at = line.find('#'); at != npos; at = line.find('#', at + 1)) {
    const bool opens_word = at == 0 || is_blank(line[at - 1]);
    if (opens_word && !is_failed_cell(line.substr(at))) return line.substr(0, at);
  }
  return line;
}

bool has_content(std::string_view line) {
  const size_t first = line.find_first_not_of(",; \t\r\x1a");
  if (first == npos || line[first] != '"') return first != npos;
  // A lone "" is how pandas writes a missing number.
  return line.find_first_not_of(",; \t\r\"") != npos || trimmed(line) == "\"\"";
}

/// The length of the first cell in `rest`, which starts with no blank.
size_t cell_length(std::string_view rest, char separator) {
  size_t end = rest.starts_with('"') ? rest.find('"', 1) : 0;
  while (end != npos && end > 0 && rest.substr(end).starts_with("\"\""))
    end = rest.find('"', end + 2);
  if (end == npos) end = 0;
  if (separator != ' ') return std::min(rest.find(separator, end), rest.size());

  const auto word_end = [&](size_t at) {
    while (at < rest.size() && !is_blank(rest[at])) ++at;
    return at;
  };
  end = word_end(end);
  // MATLAB prints a complex number as "1 + 2i".
  if (const std::string_view next = rest.substr(end, 3); next == " + " || next == " - ") {
    end = word_end(rest.find_first_not_of(' ', end + 3));
  }
  return std::min(end, rest.size());
}

std::string_view unquoted(std::string_view cell) {
  const bool quoted =
      cell.size() >= 2 && (cell[0] == '"' || cell[0] == '\'') && cell.back() == cell[0];
  return quoted ? trimmed(cell.substr(1, cell.size() - 2)) : cell;
}

char line_ending(std::string_view text) { return trimmed(text).find('\n') == npos ? '\r' : '\n'; }

}  // namespace

std::vector<std::string_view> content_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  const char ending = line_ending(text);
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find(ending, start), text.size());
    std::string_view line = without_comment(text.substr(start, end - start));
    start = end + 1;
    if (!has_content(line)) continue;
    while (line.ends_with(' ') || line.ends_with('\r')) line.remove_suffix(1);
    if (lines.size() == lines.capacity()) {
      require_memory(2.0 * sizeof(line) * static_cast<double>(lines.size()),
                     "the list of its lines");
    }
    lines.push_back(line);
  }
  return lines;
}

void split_cells(std::string_view line, char separator, Cells& cells) {
  cells.clear();
  while (true) {
    while (!line.empty() && is_blank(line[0]) && (separator == ' ' || line[0] != separator)) {
      line.remove_prefix(1);
    }
    const size_t length = cell_length(line, separator);
    cells.push_back(unquoted(trimmed(line.substr(0, length))));
    if (length == line.size()) break;
    line.remove_prefix(length + 1);
  }
  while (cells.size() > 1 && cells.back().empty()) cells.pop_back();
}

Cells split_cells(std::string_view line, char separator) {
  Cells cells;
  split_cells(line, separator, cells);
  return cells;
}

size_t line_number(std::string_view text, std::string_view part) {
  return 1 + std::count(text.data(), part.data(), line_ending(text));
}

}  // namespace stela
