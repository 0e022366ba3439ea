#include "plot/rows.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <ranges>

#include "base/error.hpp"
#include "base/text.hpp"

namespace stela::plot {
namespace {

constexpr std::array kSettings = {
    "label",     "method",         "snr",          "sparsity",       "nonzeros",  "layer",
    "amplitude", "lambda_ratio",   "lambda",       "dict_kind",      "dict_rows", "dict_cols",
    "train_snr", "dict_condition", "train_recipe", "train_sparsity", "joint",     "basis"};

constexpr std::array kRepeats = {"file", "seed", "train_seed", "train_data_seed", "dict_seed"};

bool meets(const Record& row, const Condition& condition) {
  const Value cell = row.get(condition.column);
  const auto number = to_number(condition.value);
  return to_text(cell) == condition.value || (number && cell == Value(*number));
}

std::string listed(const std::set<Value>& values) {
  return std::format("{:s}", values | std::views::transform(to_text) |
                                 std::views::join_with(std::string_view(", ")));
}

}  // namespace

void require_column(const Rows& rows, const std::string& column) {
  std::set<Value> filled;
  for (const Record& row : rows) {
    for (const auto& [name, value] : row) {
      if (value == Value()) continue;
      if (name == column) return;
      filled.emplace(name);
    }
  }
  throw Error(std::format("the table has no values under {}; it has {}", column, listed(filled)));
}

Rows select_rows(const Rows& rows, const std::vector<Condition>& conditions) {
  Rows kept = rows;
  for (const Condition& condition : conditions) {
    require_column(kept, condition.column);
    const std::set<Value> values = distinct_values(kept, condition.column);
    std::erase_if(kept, [&](const Record& row) {
      return std::ranges::none_of(conditions, [&](const Condition& other) {
        return other.column == condition.column && meets(row, other);
      });
    });
    if (kept.empty()) {
      throw Error(std::format("no row has {}={}; the values are {}", condition.column,
                              condition.value, listed(values)));
    }
  }
  return kept;
}

std::set<Value> distinct_values(const Rows& rows, const std::string& column) {
  std::set<Value> values;
  for (const Record& row : rows) values.insert(row.get(column));
  values.erase(Value());
  return values;
}

std::vector<Rows> group_rows(const Rows& rows, const Columns& columns) {
  std::vector<Rows> groups;
  std::map<std::vector<Value>, size_t> index;
  for (const Record& row : rows) {
    std::vector<Value> key;
    for (const std::string& column : columns) key.push_back(row.get(column));
    const auto [entry, is_new] = index.emplace(key, groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(row);
  }
  return groups;
}

Columns other_settings(const Rows& rows, Columns columns) {
  Columns needed;
  const auto add_those_that_split = [&](const auto& candidates) {
    size_t groups = group_rows(rows, columns).size();
    for (const auto& candidate : candidates) {
      if (groups == rows.size()) break;
      columns.emplace_back(candidate);
      const size_t finer = group_rows(rows, columns).size();
      if (finer > groups) needed.emplace_back(candidate);
      groups = finer;
    }
  };
  add_those_that_split(kSettings);
  // Rows with one seed are no repeats, so they differ in a setting of the user's own. A sweep
  // puts those after eval's own.
  if (!rows.empty() &&
      std::ranges::all_of(rows, [](auto& row) { return row.number("seed").has_value(); })) {
    columns.append_range(kRepeats);
    add_those_that_split(std::array{"count"});
    const auto is_own = [](const std::string& name) {
      return !std::ranges::contains(kSettings, name) && !std::ranges::contains(kRepeats, name);
    };
    add_those_that_split(rows.front() | std::views::keys | std::views::reverse |
                         std::views::take_while(is_own) | std::ranges::to<Columns>());
  }
  return needed;
}

}  // namespace stela::plot
