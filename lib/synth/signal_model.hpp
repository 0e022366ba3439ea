#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "base/record.hpp"

namespace stela {

/// A setting that each signal draws uniformly between two bounds, which may be equal.
struct Range {
  double low;
  double high;

  Range(double value) : Range(value, value) {}
  Range(double from, double to) : low(from), high(to) {}
  bool operator==(const Range&) const = default;
};

/// The law of the nonzero entries. For complex signals, `gaussian` is circular with unit variance,
/// `sign` has modulus 1 and a uniform phase, and `positive` stays real.
enum class Amplitude {
  gaussian,
  sign,     ///< ±1
  positive  ///< the modulus of a Gaussian
};

/// The names of the Amplitude values, in their order.
std::vector<std::string> amplitude_names();
Amplitude parse_amplitude(std::string_view name);

/// How synthetic signals and their noise are drawn.
struct SignalModel {
  Range sparsity = 0.1;                                 ///< the probability of a nonzero entry
  std::optional<std::size_t> nonzeros = std::nullopt;   ///< an exact count, in place of `sparsity`
  Range snr = std::numeric_limits<double>::infinity();  ///< in dB, for each signal
  Amplitude amplitude = Amplitude::gaussian;
  /// So many consecutive signals share their support, and their draws from the ranges above.
  std::size_t joint = 1;
};

/// Throws a UsageError if a setting is out of range.
void check_signal_model(const SignalModel& model);

/// The fields `sparsity` or `nonzeros`, `snr`, `amplitude` and any `joint`. A true range is text.
Record to_record(const SignalModel& model);

/// Reads "20", "inf" or "10:40". Throws a UsageError for anything else.
Range parse_range(std::string_view text);

}  // namespace stela
