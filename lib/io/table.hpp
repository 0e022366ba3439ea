#pragma once

#include <string>
#include <vector>

#include "base/record.hpp"
#include "io/stream/output.hpp"

namespace stela {

enum class TableFormat { text, json, csv };

/// The format called `name` ("text", "json" or "csv"). If `name` is empty, the one that the
/// extension of `path` names, else text.
TableFormat table_format(const std::string& name, const std::string& path = {});

/// Writes records as rows; the first one's fields are the columns, and NaN counts as no value.
/// JSON is one object per line. Text is for people: aligned, rounded, without empty columns, and
/// a single record is a list of names and values.
class TableWriter {
 public:
  TableWriter(Output& output, TableFormat format) : output_(output), format_(format) {}

  /// JSON and CSV are streamed through a small buffer; text is held until finish().
  void append(const Record& row);
  /// Writes what is left. The caller commits the output.
  void finish();

 private:
  Output& output_;
  TableFormat format_;
  std::vector<std::string> columns_;
  std::vector<Record> held_;
  std::string buffer_;
};

/// Reads a CSV table with a header, from "-" or a path. Cells come back as std::monostate (empty),
/// double (also "inf") or text, as `label` and `file` always are. Repeated headers, as `cat` leaves
/// them, are skipped.
std::vector<Record> read_table(const std::string& path);

}  // namespace stela
