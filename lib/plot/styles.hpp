#pragma once

#include <string>
#include <vector>

#include "plot/chart.hpp"

namespace stela::plot {

/// Gives each label of a chart its look, as clauses of gnuplot's plot command.
class Styles {
 public:
  /// A `terminal` has letters for markers, and numbers for colours.
  Styles(const Chart& chart, bool terminal);

  /// Draw the series from the data block of that name, in a frame so many characters wide.
  std::vector<std::string> clauses(const Series& series, const std::string& block,
                                   double width) const;
  std::vector<std::string> legend_clauses() const;

 private:
  size_t index(const Series& series) const;
  std::string pen(const Series& series) const;
  std::string style(const Series& series) const;

  std::vector<const Series*> entries_;
  bool terminal_;
};

}  // namespace stela::plot
