#include "io/named_table.hpp"

#include <format>

#include "io/recognise.hpp"
#include "io/strings.hpp"
#include "io/text/text.hpp"

namespace stela {

NamedTable parse_named_table(std::string_view text, const std::string& name,
                             const std::string& target) {
  const Lines lines(text);
  const TextLayout layout = find_layout(text, lines.all, target);
  NamedTable table;
  std::vector<size_t> others;
  std::vector<size_t> targets;
  for (size_t col = 0; col < layout.width; ++col) {
    const std::string heading = layout.heading(col);
    const size_t place = others.size() + targets.size();
    if (layout.is_label(col)) {
      if (!heading.empty()) table.skipped.push_back(heading);
    } else if (heading == target) {
      targets.push_back(place);
    } else {
      others.push_back(place);
      table.names.push_back(heading);
    }
  }
  if (targets.size() > 1) {
    throw Error(std::format("{} columns are called {}; rename all but one", targets.size(),
                            excerpt(target)));
  }
  if (others.empty()) throw Error("it has no column of numbers but " + excerpt(target));
  const Array columns = parse_rows(text, layout, /*finite=*/true).transposed();
  table.a = Reader(name, columns.pick(others));
  table.b = Reader(name + ":" + printable(target), columns.pick(targets)).shaped({columns.rows()});
  return table;
}

NamedTable read_named_table(const std::string& path, const std::string& target) {
  const std::shared_ptr<Bytes> bytes = open_bytes(path);
  const std::string name = display_name(path);
  return naming(name, [&] {
    if (recognise(*bytes) != Format::txt) {
      throw Error("it has no column names; --target needs a text table with a header");
    }
    return parse_named_table(Text(*bytes).view(), name, target);
  });
}

}  // namespace stela
