#include "plot/table_chart.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "base/error.hpp"
#include "plot/names.hpp"
#include "plot/scale.hpp"

namespace stela::plot {
namespace {

Columns joined(Columns first, const Columns& second) {
  first.append_range(second);
  return first;
}

std::string default_x(const Rows& rows) {
  for (const char* column : {"layer", "lambda_ratio", "snr", "sparsity", "lambda", "label"}) {
    if (distinct_values(rows, column).size() > 1) return column;
  }
  if (const Columns others = other_settings(rows, {}); !others.empty()) return others.front();
  throw UsageError("neither layer, lambda, snr nor sparsity varies in the table; give --x COLUMN");
}

/// Drops the rows without a finite number in `column`, or a positive one if its axis is `log`.
void keep_numbers(Rows& rows, const std::string& column, bool log) {
  std::erase_if(rows, [&](const Record& row) {
    const double value = row.number(column).value_or(NAN);
    return !std::isfinite(value) || (log && value <= 0);
  });
}

/// Drops the rows that have no place on the axes.
void keep_drawable(Rows& rows, const TableOptions& options) {
  const std::string& value = options.z.empty() ? options.y : options.z;
  keep_numbers(rows, value, options.log_y);
  if (options.log_x) keep_numbers(rows, options.x, true);
  std::erase_if(rows, [&](const Record& row) {
    return row.get(options.x) == Value() || row.get(options.y) == Value();
  });
  if (rows.empty()) {
    throw Error(std::format("no row has a value of {} and a finite number for {}{}", options.x,
                            value, options.log_x || options.log_y ? " that fit a log axis" : ""));
  }
}

struct Average {
  double mean = 0;
  double standard_error = 0;
};

Average average(const Rows& repeats, const std::string& column) {
  const auto count = static_cast<double>(repeats.size());
  double mean = 0;
  double squares = 0;
  for (const Record& row : repeats) mean += *row.number(column) / count;
  for (const Record& row : repeats) squares += std::pow(*row.number(column) - mean, 2);
  return {mean, count > 1 ? std::sqrt(squares / (count - 1) / count) : 0};
}

std::vector<Point> curve(const Rows& rows, const std::string& x, const Scale& scale,
                         const std::string& y) {
  std::vector<Point> points;
  for (const Rows& repeats : group_rows(rows, {x})) {
    const Average value = average(repeats, y);
    points.push_back({scale.position(repeats[0].get(x)), value.mean, value.standard_error});
  }
  std::ranges::sort(points, {}, &Point::x);
  return points;
}

void add_curves(Chart& chart, const Rows& rows, const TableOptions& options) {
  const Scale scale(distinct_values(rows, options.x), false);
  scale.describe(chart.x);
  const Columns named = options.by.empty() && options.x != "label" ? Columns{"label"} : options.by;
  const Columns by =
      joined(named, other_settings(rows, joined(joined(options.panel, named), {options.x})));

  for (Rows& part : group_rows(rows, options.panel)) {
    Panel panel{group_name(part[0], options.panel), {}};
    for (const Rows& line : group_rows(part, by)) {
      panel.series.push_back({group_name(line[0], by), scale.even() ? Mark::dots : Mark::curve,
                              curve(line, options.x, scale, options.y)});
    }
    keep_numbers(part, options.reference, options.log_y);
    // A reference depends on the data alone, so the methods share it.
    const Columns data =
        other_settings(part, {options.x, "label", "method", "layer", "lambda", "lambda_ratio"});
    for (const Rows& line : group_rows(part, data)) {
      panel.series.push_back({axis_name(options.reference), Mark::reference,
                              curve(line, options.x, scale, options.reference)});
    }
    chart.panels.push_back(std::move(panel));
  }
}

void add_heat_maps(Chart& chart, const Rows& rows, const TableOptions& options) {
  const Scale across(distinct_values(rows, options.x), true);
  const Scale up(distinct_values(rows, options.y), true);
  across.describe(chart.x);
  up.describe(chart.y);
  const std::set<Value> values = distinct_values(rows, options.z);
  chart.colour = colour_axis(axis_name(options.z), {std::get<double>(*values.begin()),
                                                    std::get<double>(*values.rbegin())});

  const Columns named = joined(options.panel, options.by);
  const Columns by = joined(named, other_settings(rows, joined(named, {options.x, options.y})));
  for (const Rows& part : group_rows(rows, by)) {
    Series map{"", Mark::cells, {}};
    for (const Rows& repeats : group_rows(part, {options.x, options.y})) {
      map.points.push_back({across.position(repeats[0].get(options.x)),
                            up.position(repeats[0].get(options.y)),
                            average(repeats, options.z).mean});
    }
    chart.panels.push_back({group_name(part[0], by), {std::move(map)}});
  }
}

}  // namespace

Chart table_chart(const Rows& table, TableOptions options) {
  if (table.empty()) throw Error("the table has no rows; plot reads `stela eval --format csv`");
  Rows rows = select_rows(table, options.where);
  if (options.x.empty()) options.x = default_x(rows);
  const Columns axes = {options.x, options.y, options.z, options.reference};
  for (const std::string& column : joined(axes, joined(options.by, options.panel))) {
    if (!column.empty()) require_column(rows, column);
  }

  Chart chart;
  chart.x = {axis_name(options.x), options.log_x};
  chart.y = {axis_name(options.y), options.log_y};
  const size_t selected = rows.size();
  keep_drawable(rows, options);
  chart.omitted = selected - rows.size();
  (options.z.empty() ? add_curves : add_heat_maps)(chart, rows, options);
  return chart;
}

}  // namespace stela::plot
