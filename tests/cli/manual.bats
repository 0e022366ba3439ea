#!/usr/bin/env bats
load helpers

tools() {
  stela --help | sed -nE 's/^  ([a-z][a-z-]*)  .*/\1/p'
}

# Prints the sh blocks of a Markdown page.
examples() {
  awk '/^```/ { inside = $0 == "```sh"; next } inside' "$1"
}

# Runs a script in an empty folder. Its Python is the one with NumPy.
run_examples() {
  echo "examples of $1"
  mkdir -p python "$1" && ln -sf /usr/bin/python3 python/python3
  (PATH=$PWD/python:$PATH && cd "$1" && bash -exo pipefail -c "$2" </dev/null)
}

@test "the README's examples run" {
  script=$(examples "$ROOT/README.md" | grep -vE '^(sudo )?make (demo|test)')
  [[ $script == *"stela solve"* ]]
  ln -s "$(dirname "$(command -v stela)")" bin
  mkdir -p README/build && mv bin README/build && ln -s "$ROOT/data" README
  run_examples README "$script"
}

@test "the manual's examples run" {
  for page in "$ROOT"/man/*.md; do run_examples "$(basename "$page")" "$(examples "$page")"; done
}

@test "every option in a tool's --help is in its page" {
  (($(tools | wc -l) >= 8))
  for tool in $(tools); do
    options=$(stela "$tool" --help | grep -E '^ +-' | grep -oE -- '--[a-z][a-z-]*')
    [[ $options == *--output* ]]
    for option in $options; do
      page=stela-$tool.1.md
      if [[ $option =~ ^--(help|version|quiet|verbose|threads)$ ]]; then page=stela.1.md; fi
      grep -qE -- "$option([^a-z-]|$)" "$ROOT/man/$page" || echo "$page lacks $option" >>missing
    done
  done
  run ! cat missing
}

@test "links between pages lead somewhere" {
  for page in "$ROOT"/README.md "$ROOT"/man/*.md; do
    while read -r link; do
      [[ -e $(dirname "$page")/$link ]] || echo "$page: $link" >>broken
    done < <(grep -oE '\]\([^)#: ]+\.md' "$page" | cut -c3-)
  done
  run ! cat broken
}

@test "bash completes tools and their options" {
  # shellcheck source=/dev/null
  source "$ROOT/tools/packaging/completion.bash"
  COMP_WORDS=(stela gen) COMP_CWORD=1
  _stela stela gen stela
  [[ ${COMPREPLY[*]} == "gen-dict gen-data" ]]
  COMP_WORDS=(stela plot --ste) COMP_CWORD=2
  _stela stela --ste plot
  [[ ${COMPREPLY[*]} == --stem ]]
}
