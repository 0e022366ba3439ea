#pragma once

#include <span>
#include <string>
#include <vector>

#include "api/methods.hpp"
#include "io/table.hpp"

namespace stela {

/// The file of `solve --report`: a CSV row for each signal if its name ends in .csv, else a JSON
/// summary.
class Report {
 public:
  /// Throws an Error if `path` cannot be written or is one of `inputs`.
  Report(const std::string& path, const std::vector<std::string>& inputs);

  /// The outcomes of the signals from number `first`.
  void add_signals(size_t first, std::span<const Outcome> outcomes);
  void add_summary(Record settings, const Summary& summary, double seconds);
  void commit();

 private:
  bool per_signal_;
  Output output_;
  TableWriter table_;
};

}  // namespace stela
