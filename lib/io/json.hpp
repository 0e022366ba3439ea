#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/record.hpp"
#include "io/model.hpp"

namespace stela {

/// One line. Infinity becomes the string "inf", and NaN becomes null.
std::string record_to_json(const Record& record);

/// A bundle's meta.json, in ASCII.
std::string stages_to_json(const std::vector<Record>& stages);
/// Whatever `read` gives or throws, it keeps no data from being read: what is not a list of stages
/// becomes one stage of notes. Only a bundle of a newer version is an Error.
std::vector<Record> stages_from_json(const std::function<std::string()>& read);

/// Whether JSON holds this parameter: a number or a list, in float64.
bool fits_json(const Array& parameter);
/// All of a model but its other parameters, its dictionary and its state.
std::string model_to_json(const Model& model);
Model model_from_json(std::string_view text);

/// Throws an Error if so much text is more than any model or record of stages needs.
void check_json_size(size_t bytes);

}  // namespace stela
