#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/array.hpp"
#include "base/record.hpp"

namespace stela {

/// Directions in degrees from broadside: `from`, and on by `step` as far as `to`.
struct AngleGrid {
  double from = -90;
  double step = 1;
  double to = 90;
};

/// Reads "FROM:STEP:TO". Throws a UsageError for anything else.
AngleGrid parse_angles(std::string_view text);

struct DictionaryOptions {
  size_t rows = 250;
  size_t cols = 500;
  std::string kind = "gaussian";  ///< one of dictionary_kinds()
  /// Replaces the singular values by ones log-spaced from 1 to 1/condition.
  std::optional<double> condition = std::nullopt;
  bool complex = false;  ///< fourier and steering are complex in any case
  std::uint64_t seed = 0;
  Precision precision = Precision::f64;

  // For `steering`.
  std::optional<AngleGrid> angles = std::nullopt;  ///< in place of `cols` even steps of the sine
  std::optional<double> spacing = std::nullopt;    ///< of the sensors in wavelengths; ½
  std::vector<double> positions = {};  ///< of the sensors in wavelengths, in place of `rows`
};

std::vector<std::string> dictionary_kinds();

/// A dictionary with unit columns.
Array make_dictionary(const DictionaryOptions& options);

Record to_record(const DictionaryOptions& options);

}  // namespace stela
