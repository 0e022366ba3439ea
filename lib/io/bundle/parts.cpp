#include "io/bundle/parts.hpp"

#include <algorithm>
#include <format>

#include "io/entries/sparse.hpp"
#include "io/strings.hpp"

namespace stela {

bool Parts::has(std::string_view part) const {
  return input_.member(prefix_ + std::string(part)) != nullptr;
}

Reader Parts::take(std::string_view part) {
  const std::string full = prefix_ + std::string(part);
  Reader reader = input_.find(full);
  std::erase_if(input_.members, [&](const Member& member) { return member.name == full; });
  return reader;
}

Reader Parts::require(std::string_view part) {
  if (!has(part)) throw Error(std::format("its array {}{} is missing", printable(prefix_), part));
  return take(part);
}

Shape Parts::sizes(std::string_view part) {
  const Reader list = require(part);
  const size_t count = entry_count(list.shape());
  if (count == 0 || count > kMostAxes || list.layout().complex) {
    throw Error(std::format("its {} must be 1 to {} whole numbers", part, kMostAxes));
  }
  const Array numbers = numbers_of(list, false);
  Shape sizes;
  for (const double number : numbers.reals<double>().column(0)) sizes.push_back(to_index(number));
  return sizes;
}

void gather_parts(Input& input, const std::string& label, const std::vector<std::string>& known,
                  const std::function<Member(Parts&)>& assemble) {
  for (const Member& part : std::vector(input.members)) {
    if (!part.text || (part.name != label && !part.name.ends_with("_" + label))) continue;
    const std::string prefix = part.name.substr(0, part.name.size() - label.size());
    const std::string name = prefix.size() < 2 ? "A" : prefix.substr(0, prefix.size() - 1);
    Parts parts(input, prefix, input.name + (prefix.empty() ? "" : ":" + printable(name)),
                part.text());
    if (!std::ranges::contains(known, parts.label()) || !parts.has("shape") ||
        input.member(name) != nullptr || input.member(part.name) == nullptr) {
      continue;
    }
    Member whole = naming(printable(name), [&] { return assemble(parts); });
    whole.name = name;
    std::ranges::replace_if(
        input.members, [&](const Member& member) { return member.name == part.name; }, whole);
  }
}

void write_label(Writer& bundle, const std::string& name, std::string_view text) {
  bundle.write_raw(name, {{'S', text.size()}, {}}, text.data());
}

void write_sizes(Writer& bundle, const std::string& name, std::span<const size_t> sizes) {
  bundle.write_raw(name, {{'i', sizeof(size_t)}, {sizes.size()}}, sizes.data());
}

}  // namespace stela
