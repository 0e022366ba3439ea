#pragma once

#include <vector>

#include "io/input.hpp"

namespace stela {

/// Whether `solve --shard` wrote it.
bool is_shard(const Input& input);

/// The bundle that the unsharded run would have written, read from the shards on demand. They may
/// come in any order. Throws an Error if one is missing, is repeated or belongs to another run.
Input join_shards(std::vector<Input> shards);

}  // namespace stela
