#include "api/stages.hpp"

#include <algorithm>

#include "base/version.hpp"

namespace stela {

Record new_stage(std::string_view tool, const Record& settings) {
  Record stage{{"tool", std::string(tool)}, {"version", std::string(version())}};
  copy_fields(settings, stage);
  return stage;
}

Record last_stage(const std::vector<Record>& stages, std::string_view tool) {
  const auto found = std::find_if(stages.rbegin(), stages.rend(), [&](const Record& stage) {
    return to_text(stage.get("tool")) == tool;
  });
  return found == stages.rend() ? Record() : *found;
}

void copy_fields(const Record& from, Record& to, std::string_view prefix) {
  for (const auto& [name, value] : from) to.set(std::string(prefix) + name, value);
}

std::optional<size_t> count_in(const Record& stage, std::string_view field) {
  const double count = stage.number(field).value_or(0);
  return count >= 1 && count < 1e18 ? std::optional(static_cast<size_t>(count)) : std::nullopt;
}

std::string path_suffix(size_t index, size_t count) {
  return index + 1 == count ? "" : "_" + std::to_string(index + 1);
}

}  // namespace stela
