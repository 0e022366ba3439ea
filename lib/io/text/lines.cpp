#include "io/text/lines.hpp"

#include <algorithm>
#include <format>

#include "base/error.hpp"
#include "base/threads.hpp"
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

/// In blocks of a fixed size, which the compiler vectorises.
size_t count_of(std::string_view text, char wanted) {
  constexpr size_t block = 128;
  size_t count = 0;
  for (; text.size() >= block; text.remove_prefix(block)) {
    unsigned char found = 0;
    for (size_t i = 0; i < block; ++i) found += text[i] == wanted ? 1 : 0;
    count += found;
  }
  return count + std::count(text.begin(), text.end(), wanted);
}

char line_ending(std::string_view text) { return trimmed(text).find('\n') == npos ? '\r' : '\n'; }

/// The line without its comment and trailing spaces; empty if it holds nothing else.
std::string_view content_of(std::string_view line, bool may_have_hash) {
  const bool plain =
      !may_have_hash && !line.empty() && line[0] >= '-' && line[0] <= '9' && line[0] != '/';
  if (!plain) line = without_comment(line);
  if (!plain && !has_content(line)) return {};
  while (line.ends_with(' ') || line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

}  // namespace

LineCursor::LineCursor(std::string_view text) : rest_(text), ending_(line_ending(text)) {}

std::string_view LineCursor::next() {
  while (!rest_.empty()) {
    const size_t end = std::min(rest_.find(ending_), rest_.size());
    const std::string_view line = content_of(rest_.substr(0, end), may_have_hash_);
    rest_.remove_prefix(std::min(end + 1, rest_.size()));
    if (!line.empty()) return line;
  }
  return {};
}

std::vector<LineCursor> LineCursor::pieces() const {
  std::vector<LineCursor> all;
  for (std::string_view text = rest_; !text.empty();) {
    LineCursor& piece = all.emplace_back(*this);
    piece.rest_ = text.substr(0, std::min(text.find(ending_, 1 << 18), text.size() - 1) + 1);
    piece.may_have_hash_ = piece.rest_.contains('#');
    text.remove_prefix(piece.rest_.size());
  }
  return all;
}

size_t LineCursor::most_lines() const {
  return count_of(rest_, ending_) + (rest_.ends_with(ending_) ? 0 : 1);
}

Lines::Lines(std::string_view text) {
  std::vector<LineCursor> pieces = LineCursor(text).pieces();
  std::vector<size_t> starts{0};
  for (const LineCursor& piece : pieces) starts.push_back(starts.back() + piece.most_lines());
  const size_t bytes = starts.back() * sizeof(std::string_view);
  require_memory(static_cast<double>(bytes), "the list of its lines");
  storage = allocate(bytes);
  auto* const first = reinterpret_cast<std::string_view*>(storage.get());
  std::vector<std::string_view*> ends(pieces.size());
  parallel_for(pieces.size(), [&](size_t i) {
    LineCursor piece = pieces[i];
    std::string_view* end = first + starts[i];
    for (std::string_view line; !(line = piece.next()).empty();) *end++ = line;
    ends[i] = end;
  });
  std::string_view* last = first;
  for (size_t i = 0; i < pieces.size(); ++i) {
    last = last == first + starts[i] ? ends[i] : std::copy(first + starts[i], ends[i], last);
  }
  all = {first, last};
}

std::string_view take_cell(std::string_view& line, char separator) {
  while (!line.empty() && is_blank(line[0]) && (separator == ' ' || line[0] != separator)) {
    line.remove_prefix(1);
  }
  const std::string_view cell = line.substr(0, cell_length(line, separator));
  line.remove_prefix(std::min(cell.size() + 1, line.size()));
  return unquoted(trimmed(cell));
}

void split_cells(std::string_view line, char separator, Cells& cells) {
  cells.assign(1, take_cell(line, separator));
  while (!line.empty()) cells.push_back(take_cell(line, separator));
  while (cells.size() > 1 && cells.back().empty()) cells.pop_back();
}

Cells split_cells(std::string_view line, char separator) {
  Cells cells;
  split_cells(line, separator, cells);
  return cells;
}

std::string unescaped(std::string_view cell) {
  std::string text(cell);
  for (size_t at = 0; (at = text.find("\"\"", at)) != npos;) text.erase(++at, 1);
  return text;
}

void fail_at(std::string_view text, std::string_view part, size_t col, std::string_view cause) {
  if (count_of(part, '"') % 2 != 0)
    cause = "a quotation mark has no partner; keep each cell on one line";
  throw Error(std::format("line {}, column {}: {}", line_number(text, part), col + 1, cause));
}

size_t line_number(std::string_view text, std::string_view part) {
  return 1 + count_of({text.data(), part.data()}, line_ending(text));
}

}  // namespace stela
