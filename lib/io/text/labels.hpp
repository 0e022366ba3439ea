#pragma once

#include "io/text/lines.hpp"

// Telling the names of rows and columns from data, where they are numbers too.
namespace stela {

/// The rows of a text table, as cells.
struct Grid {
  std::span<std::string_view> rows;
  char separator = ',';

  Cells row(size_t index) const { return split_cells(rows[index], separator); }
  /// Empty if the row is shorter.
  std::string_view cell(size_t index, size_t col) const;
  Cells column(size_t col) const;
  /// Without the first `count` rows.
  Grid below(size_t count) const { return {rows.subspan(count), separator}; }
  /// Whether a number in these rows has a fraction or an exponent, in column `first` or later.
  bool has_fractions(size_t first) const;
};

/// Whether the cells are first, first + 1, ...
bool counts_from(size_t first, std::span<const std::string_view> cells);
bool are_distinct_integers(std::span<const std::string_view> cells);
/// pandas leaves the heading of an index empty, and makes up this one when it reads that again.
bool is_unnamed(std::string_view heading);
/// A heading such as "id".
bool names_index(std::string_view cell);

/// Whether a column holds names, dates or notes, and no number.
bool is_text_column(const Grid& grid, size_t col);
/// Whether each row opens with a name: text, or a number in quotes beside numbers without.
bool has_row_names(const Grid& grid);
/// Whether the first row is an axis in quotes above numbers without, as R writes column names.
bool has_quoted_header(const Grid& grid);

enum class Verdict { no, unclear, yes };

/// Whether `top`, which is numbers after a first cell that is empty or a name, labels the columns
/// of `body` under the corner of an index, as pandas writes. It might be a row with a missing
/// number.
Verdict is_numeric_header(const Cells& top, const Grid& body);

}  // namespace stela
