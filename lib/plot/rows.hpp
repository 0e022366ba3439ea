#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/record.hpp"

/// Picking and grouping the rows of a table.
namespace stela::plot {

using Rows = std::vector<Record>;
using Columns = std::vector<std::string>;

struct Condition {
  std::string column;
  std::string value;
};

/// Throws an Error that lists the columns unless some row has a value in this one.
void require_column(const Rows& rows, const std::string& column);

/// The rows that meet a condition on each column named. Throws an Error if there are none.
Rows select_rows(const Rows& rows, const std::vector<Condition>& conditions);

std::set<Value> distinct_values(const Rows& rows, const std::string& column);

/// Rows that agree in those columns, in order of first appearance.
std::vector<Rows> group_rows(const Rows& rows, const Columns& columns);

/// The settings of an experiment, beyond `columns`, that it takes to keep different experiments
/// in different groups. Rows that then share a group are repeats, such as other seeds.
Columns other_settings(const Rows& rows, Columns columns);

}  // namespace stela::plot
