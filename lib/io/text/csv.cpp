#include "io/text/csv.hpp"

#include <csv.h>

#include <algorithm>
#include <format>

#include "io/recognise.hpp"
#include "io/strings.hpp"
#include "io/table.hpp"
#include "io/text/number.hpp"

namespace stela {
namespace {

using Cells = std::vector<std::string>;

/// Also true after apostrophes, so that adding one can be undone.
bool looks_like_formula(std::string_view text) {
  const size_t first = text.find_first_not_of('\'');
  return first != std::string_view::npos &&
         std::string_view("=+-@\t\r").find(text[first]) != std::string_view::npos &&
         !parse_real(text);
}

std::string without_guard(const std::string& cell) {
  return cell.starts_with('\'') && looks_like_formula(cell) ? cell.substr(1) : cell;
}

Value cell_value(const std::string& column, const std::string& cell, char separator) {
  if (cell.empty()) return {};
  if (column == "label" || column == "file") return without_guard(cell);
  const char decimal_mark = separator != ',' && cell.find(',') != std::string::npos ? ',' : '.';
  if (const std::optional<double> number = parse_real(cell, decimal_mark)) return *number;
  return without_guard(cell);
}

std::vector<Cells> split_rows(std::string_view text, char separator) {
  const auto on_cell = [](void* cell, size_t size, void* rows) {
    static_cast<std::vector<Cells>*>(rows)->back().emplace_back(
        std::string_view(static_cast<const char*>(cell), size));
  };
  const auto on_row = [](int /*ending*/, void* rows) {
    static_cast<std::vector<Cells>*>(rows)->emplace_back();
  };
  std::vector<Cells> rows(1);
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
  csv_set_delim(&parser, static_cast<unsigned char>(separator));
  const bool parsed =
      csv_parse(&parser, text.data(), text.size(), on_cell, on_row, &rows) == text.size() &&
      csv_fini(&parser, on_cell, on_row, &rows) == 0;
  csv_free(&parser);
  if (!parsed) throw Error(std::format("row {} has a misplaced quotation mark", rows.size()));
  rows.pop_back();
  return rows;
}

size_t filled(const Cells& row) {
  return row.size() - std::count(row.begin(), row.end(), std::string());
}

/// A spreadsheet may have saved the table again with its own separator.
char find_separator(std::string_view text) {
  const auto rarer = [&](char a, char b) {
    return std::count(text.begin(), text.end(), a) < std::count(text.begin(), text.end(), b);
  };
  text = text.substr(0, text.find('\n', text.find_first_of(",;\t")));
  return std::max({',', ';', '\t'}, rarer);
}

}  // namespace

std::string csv_text(std::string text, bool quote) {
  if (looks_like_formula(text)) text.insert(text.begin(), '\'');
  if (!quote && text.find_first_of(",;\"\t\r\n") == std::string::npos && trimmed(text) == text)
    return text;
  std::string quoted(2 * text.size() + 2, '\0');
  quoted.resize(csv_write(quoted.data(), quoted.size(), text.data(), text.size()));
  return quoted;
}

std::string csv_line(const std::vector<Value>& cells) {
  std::string line;
  for (const Value& cell : cells) {
    if (&cell != cells.data()) line += ',';
    const auto* text = std::get_if<std::string>(&cell);
    line += text != nullptr ? csv_text(*text) : to_text(cell);
  }
  return line + '\n';
}

std::vector<Record> parse_csv_table(std::string_view text) {
  const char separator = find_separator(text);
  const std::vector<Cells> rows = split_rows(text, separator);
  // Titles above the header have a single cell.
  auto header =
      std::find_if(rows.begin(), rows.end(), [](const Cells& row) { return filled(row) > 1; });
  if (header == rows.end()) header = rows.begin();
  if (header == rows.end()) throw Error("it is empty");

  std::vector<Record> table;
  for (auto row = header + 1; row != rows.end(); ++row) {
    if (*row == *header || filled(*row) == 0) continue;
    if (row->size() != header->size()) {
      throw Error(std::format("row {} has {} cells but the header has {}", row - rows.begin() + 1,
                              row->size(), header->size()));
    }
    Record& record = table.emplace_back();
    for (size_t col = 0; col < row->size(); ++col) {
      const std::string& column = (*header)[col];
      record.set(without_guard(column), cell_value(column, (*row)[col], separator));
    }
  }
  return table;
}

std::vector<Record> read_table(const std::string& path) {
  const std::shared_ptr<Bytes> bytes = open_bytes(path);
  return naming(display_name(path), [&] {
    if (recognise(*bytes) != Format::txt) {
      throw Error("it is not a CSV table; `stela eval --format csv` makes one");
    }
    return parse_csv_table(Text(*bytes).view());
  });
}

}  // namespace stela
