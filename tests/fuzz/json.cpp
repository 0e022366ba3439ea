#include "io/json.hpp"

#include "fuzz.hpp"

void parse(std::string_view input) {
  stela::stages_to_json(stela::stages_from_json([&] { return std::string(input); }));
  const std::string written = stela::model_to_json(stela::model_from_json(input));
  require(stela::model_to_json(stela::model_from_json(written)) == written);
}
