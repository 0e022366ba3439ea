#include "base/record.hpp"

#include <format>
#include <limits>

namespace stela {

void Record::set(std::string_view name, Value value) {
  for (Field& field : fields_) {
    if (field.first == name) {
      field.second = std::move(value);
      return;
    }
  }
  fields_.emplace_back(name, std::move(value));
}

Value Record::get(std::string_view name) const {
  for (const Field& field : fields_) {
    if (field.first == name) return field.second;
  }
  return {};
}

std::optional<double> Record::number(std::string_view name) const {
  const Value value = get(name);
  if (const auto* real = std::get_if<double>(&value)) return *real;
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return static_cast<double>(*whole);
  if (to_text(value) == "inf") return std::numeric_limits<double>::infinity();
  if (to_text(value) == "-inf") return -std::numeric_limits<double>::infinity();
  return std::nullopt;
}

std::string to_text(const Value& value) {
  return std::visit(
      []<class Held>(const Held& held) -> std::string {
        if constexpr (std::is_same_v<Held, std::monostate>) {
          return {};
        } else {
          return std::format("{}", held);
        }
      },
      value);
}

}  // namespace stela
