#pragma once

#include <optional>
#include <string>

#include "api/listener.hpp"
#include "base/array.hpp"
#include "synth/signal_model.hpp"

namespace stela {

/// The options of `stela gen-data`.
struct DataJob {
  std::string dictionary = "-";
  std::string signals;  ///< measured in place of drawn ones
  bool signals_in_rows = false;
  size_t count = 1024;
  SignalModel model;
  bool complex = false;
  std::optional<std::uint64_t> seed;  ///< a fresh one if absent
  Precision precision = Precision::f64;
  std::string output = "-";
  std::string format;
};

/// Writes a bundle of A, b and x in bounded memory, or just b to a format that holds one matrix.
void generate_data(DataJob job, const Listener& listener = {});

}  // namespace stela
