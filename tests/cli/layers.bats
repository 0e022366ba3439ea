#!/usr/bin/env bats
load helpers

@test "each folder of lib uses only those below it in the architecture page" {
  # shellcheck disable=SC2016 # the backquotes are Markdown
  mapfile -t rows < <(sed -n '/^# LAYERS/,/^# HOW/p' "$ROOT/man/stela-architecture.7.md" |
    grep '^| `' | cut -d'|' -f2 | tr -d '`,')
  for path in "$ROOT"/lib/*/; do
    folder=$(basename "$path")
    for ((row = 0; row < ${#rows[@]}; row++)); do [[ ${rows[row]} == *" $folder "* ]] && break; done
    ((row < ${#rows[@]}))
    while read -r used; do
      echo "$folder uses $used"
      [[ " $folder ${rows[*]:row+1}" == *" $used "* ]]
    done < <(grep -rhoP '#include "\K[a-z]+(?=/)' "$path" | sort -u)
  done
}
