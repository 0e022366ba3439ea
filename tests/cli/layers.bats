#!/usr/bin/env bats
load helpers

# Prints each folder of the architecture page's table with its row, counted from the top.
rows() {
  # shellcheck disable=SC2016 # the backquotes are Markdown
  sed -n '/^# LAYERS/,/^# [^L]/p' "$ROOT/man/stela-architecture.7.md" | grep '^| `' | cut -d'|' -f2 |
    tr -d '`,' | awk '{ for (i = 1; i <= NF; i++) print $i, NR }'
}

# Prints each include of the tree LIB that does not lead downwards. A folder that the table leaves
# out belongs to the nearest one around it, and may use all else in that one.
violations() {
  (cd "$1" && grep -r '#include "[^"]*/' -- */) | sed -E 's/:#include "([^"]*)".*/ \1/' | awk '
    function layer(path) {
      while (sub(/\/[^\/]*$/, "", path)) if (path in row) return path
      return ""
    }
    NR == FNR { sub(/\/$/, "", $1); row[$1] = $2; next }
    { user = layer($1); used = layer($2) }
    !user || !used || (user != used && row[used] <= row[user] && index(user, used "/") != 1 &&
                       index(used, user "/") != 1)' <(rows) -
}

@test "each folder of lib uses only those below it in the architecture page" {
  run violations "$ROOT/lib"
  [[ $status == 0 && $output == "" ]]
}

@test "the check of the layers sees into nested folders" {
  mkdir -p lib/{io/deep/deeper,unlisted}
  printf '#include "%s"\n' base/a.hpp io/b.hpp solvers/lasso/c.hpp synth/d.hpp >lib/io/deep/deeper/x.cpp
  echo '#include "base/a.hpp"' >lib/unlisted/y.cpp
  [[ $(violations lib | cut -d' ' -f2 | sort | xargs) == "base/a.hpp solvers/lasso/c.hpp synth/d.hpp" ]]
}
