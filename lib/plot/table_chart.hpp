#pragma once

#include <string>
#include <vector>

#include "plot/chart.hpp"
#include "plot/rows.hpp"

namespace stela::plot {

/// Which columns of a table to draw, named after the options of `stela plot`.
struct TableOptions {
  std::string x;  ///< empty for the first of layer, λ, SNR and sparsity that varies
  std::string y = "nmse_db";
  std::string z;          ///< makes it a heat map
  std::string reference;  ///< drawn in each panel as one dashed line
  Columns by;             ///< a curve for each combination; empty for the label
  Columns panel;          ///< a panel for each combination
  std::vector<Condition> where;
  bool log_x = false;
  bool log_y = false;
};

/// Curves or heat maps. Repeats of an experiment are averaged, with their standard error; rows that
/// differ in any other setting never are, but get curves or maps of their own.
Chart table_chart(const Rows& table, TableOptions options);

}  // namespace stela::plot
