#include "plot/names.hpp"

#include <cmath>
#include <format>
#include <map>

namespace stela::plot {
namespace {

struct Quantity {
  std::string name;
  std::string unit = {};
};

Quantity quantity(const std::string& column) {
  static const std::map<std::string, Quantity> known = {
      {"dict_cols", {"N"}},
      {"dict_condition", {"condition number"}},
      {"dict_rows", {"M"}},
      {"lambda", {"λ"}},
      {"lambda_ratio", {"λ/λmax"}},
      {"nmse_db", {"NMSE", "dB"}},
      {"nmse_db_mean", {"mean NMSE", "dB"}},
      {"nmse_db_median", {"median NMSE", "dB"}},
      {"nmse_db_worst", {"worst NMSE", "dB"}},
      {"oracle_nmse_db", {"oracle"}},
      {"psnr_db", {"PSNR", "dB"}},
      {"snr", {"SNR", "dB"}},
      {"success_rate", {"success rate"}},
      {"train_snr", {"training SNR", "dB"}},
      {"train_sparsity", {"training sparsity"}},
  };
  const auto found = known.find(column);
  return found == known.end() ? Quantity{column} : found->second;
}

std::string setting_name(const std::string& column, const Value& value) {
  if (column == "label" || column == "method" || column == "dict_kind") return value_name(value);
  if (column == "snr" && value == Value(HUGE_VAL)) return "noiseless";
  const auto [name, unit] = quantity(column);
  return std::format("{} = {}{}{}", name, value_name(value), unit.empty() ? "" : " ", unit);
}

}  // namespace

std::string axis_name(const std::string& column) {
  const auto [name, unit] = quantity(column);
  return unit.empty() ? name : std::format("{} ({})", name, unit);
}

std::string value_name(const Value& value) {
  const auto* number = std::get_if<double>(&value);
  if (number != nullptr && std::isinf(*number)) return *number > 0 ? "∞" : "-∞";
  return to_text(value);
}

std::string group_name(const Record& row, const std::vector<std::string>& columns) {
  std::string name;
  for (const std::string& column : columns) {
    const Value value = row.get(column);
    if (value == Value()) continue;
    name += (name.empty() ? "" : ", ") + setting_name(column, value);
  }
  return name;
}

}  // namespace stela::plot
