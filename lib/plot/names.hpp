#pragma once

#include <string>
#include <vector>

#include "base/record.hpp"

/// The words on a picture. Columns that eval writes get their usual names; others keep their own.
namespace stela::plot {

/// "SNR (dB)"
std::string axis_name(const std::string& column);

/// "0.05", "∞", "lstela"
std::string value_name(const Value& value);

/// The row's values in those columns, for a legend or a title: "lstela, SNR = 20 dB".
std::string group_name(const Record& row, const std::vector<std::string>& columns);

}  // namespace stela::plot
