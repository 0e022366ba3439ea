#include "io/model_file.hpp"

#include <algorithm>
#include <format>

#include "io/json.hpp"
#include "io/numpy/npz.hpp"
#include "io/strings.hpp"

namespace stela {
namespace {

constexpr const char* kDictionary = "A";
constexpr std::string_view kStatePrefix = "state/";

void add_array(const Member& member, const Reader& matrix, Model& model) {
  if (member.name == kDictionary) {
    model.dictionary = matrix.read();
  } else if (member.name.starts_with(kStatePrefix)) {
    model.state[member.name.substr(kStatePrefix.size())] = matrix.unchecked().read();
  } else if (matrix.layout().complex) {
    throw Error(matrix.name() + " is complex, but a model's parameters are real");
  } else if (!model.parameters.emplace(member.name, matrix.read()).second) {
    throw Error(matrix.name() + " is also given in model.json; remove one of the two");
  }
}

}  // namespace

Model read_model(const Input& input) {
  if (input.model.empty()) {
    throw Error(input.name + " is not a model; `stela train` makes one, as .json or .npz");
  }
  Model model = naming(input.name, [&] { return model_from_json(input.model); });
  for (const Member& member : input.members) add_array(member, input.find(member.name), model);
  return model;
}

bool needs_npz(const Model& model) {
  return model.dictionary || !model.state.empty() ||
         std::any_of(model.parameters.begin(), model.parameters.end(),
                     [](const auto& parameter) { return !fits_json(parameter.second); });
}

void write_model(const Model& model, Output& output, Format format) {
  if (format == Format::json && !needs_npz(model)) {
    output.write(model_to_json(model));
    return output.commit();
  }
  if (format != Format::npz) {
    throw UsageError(
        std::format("{}: this model can only be saved as {}", output.name(),
                    needs_npz(model) ? ".npz, as it holds matrices" : ".json or .npz"));
  }
  output.require_binary();
  NpzWriter writer(output);
  writer.write_model_json(model_to_json(model));
  for (const auto& [name, parameter] : model.parameters) {
    if (!fits_json(parameter)) writer.write(name, parameter);
  }
  if (model.dictionary) writer.write(kDictionary, model.dictionary);
  for (const auto& [name, array] : model.state)
    writer.write(std::string(kStatePrefix) + name, array);
  writer.finish({});
}

}  // namespace stela
