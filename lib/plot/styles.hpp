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

  /// Draws the series from the data block of that name.
  std::string clauses(const Series& series, const std::string& block) const;
  std::string legend_clauses() const;
  /// In characters.
  size_t legend_width() const;

 private:
  size_t index(const Series& series) const;
  std::string pen(const Series& series) const;
  std::string style(const Series& series) const;

  std::vector<const Series*> entries_;  ///< the first series with each label
  bool terminal_;
};

}  // namespace stela::plot
