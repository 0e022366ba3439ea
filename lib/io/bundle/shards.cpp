#include "io/bundle/shards.hpp"

#include <algorithm>
#include <format>

#include "base/error.hpp"
#include "base/text.hpp"
#include "io/entries/storage.hpp"
#include "model/kinds.hpp"

namespace stela {
namespace {

/// Columns of matrices of one height and type, side by side.
Array joined_columns(const std::vector<Reader>& parts, size_t first, size_t count) {
  Array block(reshaped(parts.front().layout(), parts.front().rows(), count));
  size_t filled = 0;
  for (const Reader& part : parts) {
    const size_t skipped = std::min(first, part.cols());
    const Array taken =
        part.unchecked().read(skipped, std::min(part.cols() - skipped, count - filled));
    if (taken.cols() == count) return taken;
    std::copy_n(taken.data(), taken.layout().bytes(), block.columns(filled, 0).data());
    first -= skipped;
    filled += taken.cols();
  }
  return block;
}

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
         field.starts_with("diverged") || field.starts_with("chose_");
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

bool same_entries(const Array& one, const Array& other) {
  return one.layout() == other.layout() &&
         std::equal(one.data(), one.data() + one.layout().bytes(), other.data());
}

bool same_operator(const OperatorSpec& one, const OperatorSpec& other) {
  const auto settings = [](const OperatorSpec& spec) {
    return std::tie(spec.kind, spec.shape, spec.kernel_shape, spec.circular, spec.centred);
  };
  return settings(one) == settings(other) && same_entries(one.kernel, other.kernel) &&
         same_entries(one.mask, other.mask);
}

/// `dense` has the entries of `one`, unless that is sparse or an operator.
bool same_dictionary(const Reader& one, const Array& dense, const Reader& other) {
  if (one.layout() != other.layout()) return false;
  if (one.spec() != nullptr)
    return other.spec() != nullptr && same_operator(*one.spec(), *other.spec());
  if (!one.is_sparse()) return same_entries(dense, other.read());
  if (!other.is_sparse()) return false;
  const SparseMatrix& a = *one.read_sparse();
  const SparseMatrix& b = *other.read_sparse();
  return a.starts == b.starts && a.rows == b.rows && a.values == b.values;
}

/// Each further copy is dropped once compared, since there may be thousands.
void require_same_dictionary(std::vector<Input>& shards) {
  const Reader first = shards.front().find("A");
  const Array dense = first.is_sparse() || first.spec() != nullptr ? Array() : first.read();
  for (Input& shard : std::span(shards).subspan(1)) {
    if (!same_dictionary(first, dense, shard.find("A"))) throw_mismatch(shards.front(), shard, "A");
    if (shard.container)
      std::erase_if(shard.members, [](const Member& m) { return m.name == "A"; });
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
  Shape shape = parts.front().shape();
  if (shape.size() == 1 && layout.cols != 1) shape.push_back(0);
  if (shape.size() > 1) shape.back() = layout.cols;
  const auto storage = derived_storage(layout, std::bind_front(joined_columns, std::move(parts)));
  return matrix_member(name, Reader("the shards", storage).shaped(shape));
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
