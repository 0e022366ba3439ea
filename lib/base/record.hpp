#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace stela {

/// A setting or a figure; std::monostate where there is none.
using Value = std::variant<std::monostate, bool, std::int64_t, double, std::string>;

/// Named values in a fixed order: a stage's settings, a row of a table, a flat JSON object.
class Record {
 public:
  using Field = std::pair<std::string, Value>;

  Record() = default;
  Record(std::initializer_list<Field> fields) : fields_(fields) {}

  /// Replaces the field, or appends it.
  void set(std::string_view name, Value value);
  /// std::monostate if there is no such field.
  Value get(std::string_view name) const;
  /// The field if it is a number, or the text "inf" or "-inf" that stands for one in JSON.
  std::optional<double> number(std::string_view name) const;

  bool empty() const { return fields_.empty(); }
  auto begin() const { return fields_.begin(); }
  auto end() const { return fields_.end(); }
  bool operator==(const Record&) const = default;

 private:
  std::vector<Field> fields_;
};

/// A count or a seed as a Value.
inline Value integer(std::uint64_t count) { return static_cast<std::int64_t>(count); }

/// The shortest text that reads back to the same value; empty for std::monostate.
std::string to_text(const Value& value);

}  // namespace stela
