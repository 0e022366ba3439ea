#include "io/json.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <limits>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "io/strings.hpp"

namespace stela {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kModelFormat = "stela-model";
constexpr const char* kBundleFormat = "stela-bundle";
constexpr size_t kVersion = 1;
constexpr size_t kLongestText = 4 << 20;
constexpr int kDeepest = 32;
constexpr size_t kMostFields = 10000;

/// The limits keep the library from overflowing the stack, and from taking quadratic time.
Json parse(std::string_view text) {
  check_json_size(text.size());
  size_t fields = 0;
  const auto enforce_limits = [&](int depth, Json::parse_event_t event, const Json& /*value*/) {
    if (depth > kDeepest) throw Error(std::format("its JSON is nested over {} deep", kDeepest));
    const bool field =
        event == Json::parse_event_t::key || event == Json::parse_event_t::object_end;
    if (field && ++fields > kMostFields) {
      throw Error(std::format("its JSON has over {} fields", kMostFields));
    }
    return true;
  };
  try {
    return Json::parse(text, enforce_limits, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();  // "[json.exception.parse_error.101] ..."
    throw Error("bad JSON: " + printable(message.substr(message.find(' ') + 1, 200)));
  }
}

std::string dump(const Json& json, int indent = -1, bool ascii = false) {
  return json.dump(indent, ' ', ascii, Json::error_handler_t::replace);
}

Json from_value(const Value& value) {
  if (const auto* real = std::get_if<double>(&value)) {
    return std::isinf(*real) ? Json(to_text(value)) : Json(*real);
  }
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return *whole;
  if (const auto* flag = std::get_if<bool>(&value)) return *flag;
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  return nullptr;
}

Value to_value(const Json& json) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (json.is_null()) return {};
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  if (json == "inf") return infinity;
  if (json == "-inf") return -infinity;
  return json.is_string() ? json.get<std::string>() : dump(json);
}

Json from_record(const Record& record) {
  Json object = Json::object();
  for (const auto& [name, value] : record) object[name] = from_value(value);
  return object;
}

Record to_record(const Json& object) {
  if (!object.is_object()) throw Error("expected a JSON object at " + excerpt(dump(object)));
  Record record;
  for (const auto& item : object.items()) record.set(item.key(), to_value(item.value()));
  return record;
}

const Json& field(const Json& object, const char* name) {
  if (!object.contains(name)) throw Error(std::format("\"{}\" is missing", name));
  return object[name];
}

size_t count_field(const Json& object, const char* name) {
  const Json& value = field(object, name);
  if (!value.is_number_unsigned() || value == 0) {
    throw Error(
        std::format("\"{}\" must be a whole number from 1, not {}", name, excerpt(dump(value))));
  }
  return value.get<size_t>();
}

bool has_format(const Json& json, const char* format) {
  if (!json.contains("format") || json["format"] != format) return false;
  if (const size_t version = count_field(json, "version"); version > kVersion) {
    throw Error(
        std::format("it is a {} of version {}, but this stela reads up to {}; upgrade stela",
                    format, version, kVersion));
  }
  return true;
}

/// Python writes Infinity and NaN as bare words, which JSON does not allow.
std::string with_strict_numbers(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 3> words{
      {{"Infinity", R"("inf")"}, {"-Infinity", R"("-inf")"}, {"NaN", "null"}}};
  std::string strict;
  for (bool quoted = false; !text.empty();) {
    const auto opens = [&](const auto& word) { return !quoted && text.starts_with(word.first); };
    const auto* word = std::ranges::find_if(words, opens);
    const std::string_view taken =
        word != words.end() ? word->first : text.substr(0, text[0] == '\\' ? 2 : 1);
    quoted = quoted != (taken == "\"");
    strict += word != words.end() ? word->second : taken;
    text.remove_prefix(taken.size());
  }
  return strict;
}

/// A user's own notes are kept as a stage, with room left for those of the tools.
std::vector<Record> notes(const std::string& text) {
  return {{{"notes", text.substr(0, kLongestText / 4)}}};
}

Array to_parameter(const std::string& name, const Json& json) {
  const Json list = json.is_array() && !json.empty() ? json : Json::array({json});
  Array parameter(Layout{list.size(), 1});
  for (size_t i = 0; i < list.size(); ++i) {
    if (!list[i].is_number()) {
      throw Error(std::format("parameter {} must be a finite number or a list of them, but has {}",
                              excerpt(name), excerpt(dump(list[i]))));
    }
    parameter.reals<double>()(i, 0) = list[i].get<double>();
  }
  return parameter;
}

std::string parameter_text(const Array& parameter) {
  std::vector<std::string> numbers;
  for (const double number : parameter.reals<double>().column(0)) numbers.push_back(dump(number));
  return numbers.size() == 1 ? numbers.front() : "[" + join(numbers, ", ") + "]";
}

/// An object inside the model, one field to a line.
std::string block(const std::vector<std::string>& fields) {
  return fields.empty() ? "{}" : "{\n    " + join(fields, ",\n    ") + "\n  }";
}

}  // namespace

void check_json_size(size_t bytes) {
  if (bytes > kLongestText) {
    throw Error(std::format("its JSON is longer than {} MiB", kLongestText >> 20));
  }
}

std::string record_to_json(const Record& record) { return dump(from_record(record)); }

std::string stages_to_json(const std::vector<Record>& stages) {
  Json meta{{"format", kBundleFormat}, {"version", kVersion}, {"stages", Json::array()}};
  for (const Record& stage : stages) meta["stages"].push_back(from_record(stage));
  return dump(meta, 2, /*ascii=*/true) + "\n";
}

std::vector<Record> stages_from_json(const std::function<std::string()>& read) {
  std::string text;
  Json meta;
  try {
    text = read();
    meta = parse(with_strict_numbers(text));
  } catch (const Error& error) {
    return notes(text.empty() ? std::format("unread: {}", error.what()) : text);
  }
  if (!has_format(meta, kBundleFormat)) return notes(dump(meta));
  std::vector<Record> stages;
  for (const Json& stage : meta.value("stages", Json())) {
    stages.push_back(stage.is_object() ? to_record(stage) : notes(dump(stage)).front());
  }
  return stages;
}

bool fits_json(const Array& parameter) {
  return parameter.rows() > 0 && parameter.layout() == Layout{parameter.rows(), 1};
}

std::string model_to_json(const Model& model) {
  std::vector<std::string> parameters;
  for (const auto& [name, parameter] : model.parameters) {
    if (fits_json(parameter)) parameters.push_back(dump(name) + ": " + parameter_text(parameter));
  }
  std::vector<std::string> training;
  for (const auto& [name, value] : model.training) {
    training.push_back(dump(name) + ": " + dump(from_value(value)));
  }
  std::vector<std::string> fields{
      std::format(R"("format": "{}")", kModelFormat), std::format(R"("version": {})", kVersion),
      R"("method": )" + dump(model.method), std::format(R"("layers": {})", model.layers),
      R"("parameters": )" + block(parameters)};
  if (model.rows > 0) {
    fields.push_back(
        std::format(R"("dictionary": {{"rows": {}, "cols": {}}})", model.rows, model.cols));
  }
  if (!training.empty()) fields.push_back(R"("training": )" + block(training));
  return "{\n  " + join(fields, ",\n  ") + "\n}\n";
}

Model model_from_json(std::string_view text) {
  const Json json = parse(text);
  if (!has_format(json, kModelFormat)) {
    throw Error(
        std::format(R"(it is JSON but not a model, which has "format": "{}")", kModelFormat));
  }
  Model model;
  const Json& method = field(json, "method");
  model.method = printable(method.is_string() ? method.get<std::string>() : dump(method));
  model.layers = count_field(json, "layers");
  const Json& parameters = field(json, "parameters");
  if (!parameters.is_object())
    throw Error(R"("parameters" must be an object such as {"c1": 0.04})");
  for (const auto& item : parameters.items()) {
    model.parameters[item.key()] = to_parameter(item.key(), item.value());
  }
  if (json.contains("dictionary")) {
    model.rows = count_field(json["dictionary"], "rows");
    model.cols = count_field(json["dictionary"], "cols");
  }
  if (json.contains("training")) model.training = to_record(json["training"]);
  return model;
}

}  // namespace stela
