#include "io/shards.hpp"

#include <algorithm>
#include <format>

#include "base/error.hpp"
#include "base/text.hpp"
#include "io/storage.hpp"

namespace stela {
namespace {

/// Matrices of one height and type, side by side.
class JoinedStorage : public Storage {
 public:
  JoinedStorage(const Layout& layout, std::vector<Reader> parts)
      : Storage({layout, /*row_major=*/false, parts.front().one_dimensional()}),
        parts_(std::move(parts)) {}

  bool prepare(bool /*whole_columns*/) override { return false; }

  void read(size_t top, size_t left, const Array& block) override {
    size_t filled = 0;
    for (const Reader& part : parts_) {
      if (filled == block.cols()) return;
      const size_t first = std::min(left, part.cols());
      const size_t count = std::min(part.cols() - first, block.cols() - filled);
      copy_rows(part.unchecked().read(first, count), top, block.columns(filled, count));
      left -= first;
      filled += count;
    }
  }

 private:
  std::vector<Reader> parts_;
};

std::int64_t whole_field(const Record& stage, std::string_view name) {
  const Value value = stage.get(name);
  const auto* whole = std::get_if<std::int64_t>(&value);
  return whole != nullptr ? *whole : 0;
}

std::int64_t shard_field(const Input& shard, std::string_view name) {
  return whole_field(shard.stages.back(), name);
}

bool is_tally(std::string_view field) {
  return field == "count" || field.starts_with("unconverged") || field.starts_with("unfamiliar") ||
         field.starts_with("chose_");
}

[[noreturn]] void throw_mismatch(const Input& one, const Input& other, std::string_view what) {
  throw Error(std::format("{} and {} are shards of different runs: they differ in {}", one.name,
                          other.name, what));
}

void require_same_settings(const Input& one, const Input& other) {
  if (!std::equal(one.stages.begin(), one.stages.end() - 1, other.stages.begin(),
                  other.stages.end() - 1)) {
    throw_mismatch(one, other, "how their data was made");
  }
  for (const auto& [field, value] : one.stages.back()) {
    if (field == "shard" || field == "shard_first" || is_tally(field)) continue;
    if (other.stages.back().get(field) != value) throw_mismatch(one, other, field);
  }
}

void require_every_shard(const std::vector<Input>& shards) {
  const std::int64_t count = shard_field(shards.front(), "shards");
  std::int64_t expected = 0;
  for (const Input& shard : shards) {
    const std::int64_t index = shard_field(shard, "shard");
    if (index < expected && expected > 0) {
      throw Error(std::format("{} and {} are both shard {}/{}", shards[expected - 1].name,
                              shard.name, index, count));
    }
    if (index != expected) break;
    ++expected;
  }
  if (expected != count || static_cast<size_t>(count) != shards.size()) {
    throw Error(
        std::format("shard {}/{} is missing; give all the shards, or take one array of "
                    "one shard as FILE:NAME",
                    expected, count));
  }
}

void require_same_dictionary(const std::vector<Input>& shards) {
  const Array first = shards.front().find("A").unchecked().read();
  for (auto shard = shards.begin() + 1; shard != shards.end(); ++shard) {
    const Array other = shard->find("A").unchecked().read();
    if (other.layout() != first.layout() ||
        !std::equal(first.data(), first.data() + first.layout().bytes(), other.data())) {
      throw_mismatch(shards.front(), *shard, "A");
    }
  }
}

Record joined_stage(const std::vector<Input>& shards) {
  Record stage;
  for (const Input& shard : shards) {
    for (const auto& [field, value] : shard.stages.back()) {
      if (is_tally(field)) {
        stage.set(field, integer(static_cast<std::uint64_t>(whole_field(stage, field)) +
                                 shard_field(shard, field)));
      } else if (!field.starts_with("shard")) {
        stage.set(field, value);
      }
    }
  }
  return stage;
}

Member joined_member(const std::vector<Input>& shards, const std::string& name) {
  std::vector<Reader> parts;
  Layout layout;
  for (const Input& shard : shards) {
    const Reader& part =
        parts.emplace_back(shard.container ? shard.find(name) : shard.members.front().matrix);
    layout = reshaped(parts.front().layout(), parts.front().rows(), layout.cols + part.cols());
    if (!part || part.layout() != reshaped(layout, layout.rows, part.cols()) ||
        (!shard.container && shard.members.front().name != name)) {
      throw_mismatch(shards.front(), shard, name);
    }
  }
  Member member;
  member.name = name;
  member.description = layout.shape() + " " + layout.type();
  member.matrix = Reader("the shards", std::make_shared<JoinedStorage>(layout, std::move(parts)));
  return member;
}

}  // namespace

bool is_shard(const Input& input) {
  return !input.stages.empty() && shard_field(input, "shards") > 0;
}

Input join_shards(std::vector<Input> shards) {
  for (const Input& shard : shards) {
    if (!is_shard(shard)) {
      throw Error(shard.name +
                  " is not a result of solve --shard, so it cannot be joined; to "
                  "assemble a bundle, name each file, as in A=FILE b=FILE");
    }
    require_same_settings(shards.front(), shard);
    require_same_settings(shard, shards.front());
  }
  std::stable_sort(shards.begin(), shards.end(), [](const Input& a, const Input& b) {
    return shard_field(a, "shard") < shard_field(b, "shard");
  });
  require_every_shard(shards);
  require_same_dictionary(shards);

  Input joined = shards.front();
  joined.stages.back() = joined_stage(shards);
  const std::string list = to_text(shards.front().stages.back().get("shard_arrays"));
  const std::vector<std::string_view> cut = split(list, ',');
  for (Member& member : joined.members) {
    if (std::count(cut.begin(), cut.end(), member.name) > 0)
      member = joined_member(shards, member.name);
  }
  return joined;
}

}  // namespace stela
