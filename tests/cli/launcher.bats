#!/usr/bin/env bats
# The launcher, and the behaviour that all tools share.

load helpers

@test "every tool that the launcher lists has a help and its version" {
  version=$(stela --version)
  tools=$(stela --help | awk '/^Tools:/ { on = 1; next } !NF { on = 0 } on { print $1 }')
  [[ $tools == *solve* ]]
  for tool in $tools; do
    [[ $(stela "$tool" --help) == *Examples:* ]]
    [[ $(stela "$tool" --version) == "stela $tool ${version#stela }" ]]
  done
}

@test "an unknown tool, option or argument is wrong usage" {
  fails 2 "no tool called 'slove'" stela slove
  fails 2 "no tool called '../bin/solve'" stela ../bin/solve
  fails 2 "unexpected argument '--row'" stela gen-dict --row 3
  fails 2 "unexpected argument 'two'" stela solve one two
  run -2 stela
}

@test "the launcher finds its tools and sweep.mk through a link" {
  ln -s "$(command -v stela)" linked
  [[ $(./linked gen-dict --rows 1 --cols 1 --kind cosine --to csv) == 1* ]]
  [[ -f $(./linked --sweep-mk) ]]
}

@test "numbers in options are read strictly, in decimal" {
  for rows in -1 0 1.5 1e3 0x10 nan "" 99999999999999999999; do
    fails 2 "--rows: expected a whole number" stela gen-dict --rows "$rows"
  done
  fails 2 "--condition: expected a finite number" stela gen-dict --condition inf
  [[ $(stela gen-dict --rows 010 --cols 1 --to csv | wc -l) == 10 ]]
}

@test "a closed pipe ends a tool quietly, even where the signal is ignored" {
  (trap '' PIPE && stela gen-dict --to csv 2>errors | head -c 1 >/dev/null) || true
  [[ ! -s errors ]]
}

@test "a tool loads matio and HDF5 for a MATLAB file alone" {
  LD_DEBUG=files stela gen-dict --rows 2 --cols 3 -o A.npy 2>plain
  LD_DEBUG=files stela gen-dict --rows 2 --cols 3 -o A.mat 2>matlab
  grep -q libmatio matlab
  run -1 grep -E 'libmatio|libhdf5' plain
}
