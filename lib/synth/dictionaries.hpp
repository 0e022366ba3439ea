#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/array.hpp"
#include "base/record.hpp"

namespace stela {

struct DictionaryOptions {
  size_t rows = 250;
  size_t cols = 500;
  std::string kind = "gaussian";  ///< one of dictionary_kinds()
  /// Replaces the singular values by ones log-spaced from 1 to 1/condition.
  std::optional<double> condition = std::nullopt;
  bool complex = false;  ///< fourier and steering are complex in any case
  std::uint64_t seed = 0;
  Precision precision = Precision::f64;
};

std::vector<std::string> dictionary_kinds();

/// A dictionary with unit columns.
Array make_dictionary(const DictionaryOptions& options);

Record to_record(const DictionaryOptions& options);

}  // namespace stela
