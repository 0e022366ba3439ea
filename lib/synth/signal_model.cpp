#include "synth/signal_model.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "base/error.hpp"
#include "base/text.hpp"

namespace stela {
namespace {

Value to_value(const Range& range) {
  if (range.low == range.high) return range.low;
  return std::format("{}:{}", range.low, range.high);
}

}  // namespace

std::vector<std::string> amplitude_names() { return {"gaussian", "sign", "positive"}; }

Amplitude parse_amplitude(std::string_view name) {
  const std::vector<std::string> names = amplitude_names();
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) {
    throw UsageError(std::format("expected gaussian, sign or positive, not '{}'", name));
  }
  return static_cast<Amplitude>(found - names.begin());
}

Range parse_range(std::string_view text) {
  const size_t colon = text.find(':');
  const std::optional<double> low = to_number(text.substr(0, colon));
  const std::optional<double> high = colon == text.npos ? low : to_number(text.substr(colon + 1));
  if (!low || !high || *low > *high) {
    throw UsageError(std::format("expected a number or a range LOW:HIGH, not '{}'", text));
  }
  return {*low, *high};
}

void check_signal_model(const SignalModel& model) {
  constexpr double lowest_snr = -300;  // so that the noise stays within the range of float32
  const auto [sparsity, nonzeros, snr, amplitude, joint] = model;
  if (joint == 0) throw UsageError("--joint must be 1 or more");
  if (!(0 <= sparsity.low && sparsity.low <= sparsity.high && sparsity.high <= 1)) {
    throw UsageError("--sparsity is a probability, from 0 to 1; for a count use --nonzeros");
  }
  if (!(lowest_snr <= snr.low && snr.low <= snr.high)) {
    throw UsageError(std::format("--snr must be at least {} dB", lowest_snr));
  }
  if (std::isinf(snr.high) && snr.low != snr.high) {
    throw UsageError("a range of --snr must be finite, as in 10:40");
  }
}

Record to_record(const SignalModel& model) {
  Record record;
  if (model.nonzeros) {
    record.set("nonzeros", integer(*model.nonzeros));
  } else {
    record.set("sparsity", to_value(model.sparsity));
  }
  record.set("snr", to_value(model.snr));
  record.set("amplitude", amplitude_names()[static_cast<size_t>(model.amplitude)]);
  if (model.joint > 1) record.set("joint", integer(model.joint));
  return record;
}

}  // namespace stela
