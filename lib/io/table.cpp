#include "io/table.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "base/error.hpp"
#include "io/format.hpp"
#include "io/json.hpp"
#include "io/strings.hpp"
#include "io/text/csv.hpp"

namespace stela {
namespace {

using Cells = std::vector<std::string>;

Value cell_value(const Record& row, const std::string& column) {
  Value value = row.get(column);
  const auto* real = std::get_if<double>(&value);
  return real != nullptr && std::isnan(*real) ? Value() : value;
}

std::string display(const Value& value) {
  if (const auto* real = std::get_if<double>(&value)) return std::format("{:.5g}", *real);
  return printable(to_text(value));
}

/// Characters, not bytes.
size_t width(const std::string& text) {
  return std::count_if(text.begin(), text.end(), [](unsigned char c) { return c >> 6 != 2; });
}

void pad(Cells& column, bool to_the_right) {
  size_t widest = 0;
  for (const std::string& cell : column) widest = std::max(widest, width(cell));
  for (std::string& cell : column) {
    cell.insert(to_the_right ? 0 : cell.size(), widest - width(cell), ' ');
  }
}

std::string side_by_side(const std::vector<Cells>& columns) {
  std::string text;
  for (size_t row = 0; !columns.empty() && row < columns.front().size(); ++row) {
    for (const Cells& column : columns) text += column[row] + "  ";
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string list_text(const Record& row) {
  Cells names;
  Cells values;
  for (const auto& field : row) {
    std::string value = display(cell_value(row, field.first));
    if (value.empty()) continue;
    names.push_back(printable(field.first));
    values.push_back(std::move(value));
  }
  pad(names, false);
  return side_by_side({names, values});
}

std::string table_text(const Cells& names, const std::vector<Record>& rows) {
  std::vector<Cells> columns;
  for (const std::string& name : names) {
    Cells column{printable(name)};
    bool filled = false;
    bool numeric = true;
    for (const Record& row : rows) {
      const Value value = cell_value(row, name);
      const std::string cell = display(value);
      filled = filled || !cell.empty();
      numeric = numeric && !std::holds_alternative<std::string>(value);
      column.push_back(cell.empty() ? "-" : cell);
    }
    pad(column, numeric);
    if (filled) columns.push_back(std::move(column));
  }
  return side_by_side(columns);
}

/// A table too wide for a terminal gives first, as a list, the fields that all its rows share.
std::string rows_text(const Cells& names, const std::vector<Record>& rows) {
  constexpr size_t widest = 100;
  if (rows.size() == 1) return list_text(rows.front());
  std::string table = table_text(names, rows);
  if (table.find('\n') <= widest) return table;
  Record shared;
  Cells differing;
  for (const std::string& name : names) {
    const Value first = cell_value(rows.front(), name);
    const auto same = [&](const Record& row) { return cell_value(row, name) == first; };
    std::all_of(rows.begin(), rows.end(), same) ? shared.set(name, first)
                                                : differing.push_back(name);
  }
  const std::string list = list_text(shared);
  return list.empty() || differing.empty() ? table : list + "\n" + table_text(differing, rows);
}

}  // namespace

TableFormat table_format(const std::string& name, const std::string& path) {
  const Format implied = format_of_extension(name.empty() ? path : "").value_or(Format::txt);
  if (name == "json" || implied == Format::json) return TableFormat::json;
  if (name == "csv" || implied == Format::csv) return TableFormat::csv;
  if (implied != Format::txt) {
    throw UsageError(path + ": a table can be written as .txt, .json or .csv");
  }
  if (name.empty() || name == "text") return TableFormat::text;
  throw UsageError(std::format("--format {} is not one of text, json, csv", name));
}

void TableWriter::append(const Record& row) {
  if (columns_.empty()) {
    for (const auto& field : row) columns_.push_back(field.first);
    if (format_ == TableFormat::csv) buffer_ = csv_line({columns_.begin(), columns_.end()});
  }
  if (format_ == TableFormat::text) {
    held_.push_back(row);
  } else if (format_ == TableFormat::json) {
    buffer_ += record_to_json(row) + '\n';
  } else {
    std::vector<Value> cells;
    cells.reserve(columns_.size());
    for (const std::string& column : columns_) cells.push_back(cell_value(row, column));
    buffer_ += csv_line(cells);
  }
  if (buffer_.size() > 1 << 16) output_.write(std::exchange(buffer_, {}));
}

void TableWriter::finish() {
  if (!held_.empty()) buffer_ = rows_text(columns_, held_);
  held_.clear();
  output_.write(std::exchange(buffer_, {}));
}

}  // namespace stela
