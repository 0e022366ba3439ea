#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/record.hpp"

// What the tools record in a bundle.
namespace stela {

/// A tool's name and version, then its settings.
Record new_stage(std::string_view tool, const Record& settings);

/// The newest stage of that tool; empty if there is none.
Record last_stage(const std::vector<Record>& stages, std::string_view tool);

/// Sets each field of `from` in `to`, with `prefix` before its name.
void copy_fields(const Record& from, Record& to, std::string_view prefix = {});

/// The field, if it is a number of 1 or more.
std::optional<size_t> count_in(const Record& stage, std::string_view field);

/// What follows "x_hat", "intercept" and "unconverged" for each λ of a path: "_1", "_2" and so on,
/// and nothing for the last.
std::string path_suffix(size_t index, size_t count);

}  // namespace stela
