#!/usr/bin/env bats
# Shared machines, and systems older than the one that built the tools.
load helpers

setup() {
  [[ -z ${STELA_SANITIZER:-} ]] || skip "the sanitizers map terabytes, and share libstdc++"
  set -o pipefail
  cd "$BATS_TEST_TMPDIR" || return
}

# limited OPTION KILOBYTES COMMAND...
limited() (
  ulimit "$1" "$2"
  timeout 60 "${@:3}"
)

@test "under ulimit -v 400000 the results are the same, on any number of threads" {
  stela gen-dict | stela gen-data --count 64 --snr 20 --seed 1 -o data.npz
  limited -v 400000 stela solve data.npz --threads 8 -o limited.npy
  cmp limited.npy <(stela solve data.npz --to npy)
  limited -v 400000 stela train data.npz:A --layers 2 --steps 2 --threads 8 -o model.json || [[ $? == 3 ]]
}

@test "where OpenBLAS's workspace does not fit, solve refuses" {
  stela gen-dict | stela gen-data --count 64 --snr 20 -o data.npz
  # A newer OpenBLAS refuses by itself as it loads, before any code of ours runs.
  cause="raise ulimit"
  limited -d 100000 stela solve --version || cause="OpenBLAS error: Memory allocation"
  fails 1 "$cause" limited -d 100000 stela solve data.npz --method vamp -o x.npy
  [[ ! -e x.npy ]]
}

@test "no tool needs the system's libstdc++, or looks for libraries in the current folder" {
  for tool in stela $(stela --help | sed -nE 's/^  ([a-z][a-z-]*)  .*/\1/p'); do
    readelf --dynamic "$(dirname "$(command -v stela)")/$tool" >dynamic
    grep -q 'NEEDED.*libc\.so' dynamic
    run ! grep -E 'NEEDED.*libstdc|PATH.*\[(.*:)?[^/]*(:.*)?\]$' dynamic
  done
}

@test "an old compiler or CMake is named before anything is installed" {
  mkdir old
  printf '#!/bin/sh\necho 12 __clang__\n' >old/g++
  printf '#!/bin/sh\necho cmake version 3.25.1\n' >old/cmake
  printf '#!/bin/sh\ntouch installed\n' >old/apt-get
  chmod +x old/*
  fails 1 "needs GCC 16" env PATH="$PWD/old:$PATH" CXX=g++ "$ROOT/tools/packaging/require" build
  rm old/g++
  fails 1 "needs CMake 4.4" env PATH="$PWD/old:$PATH" "$ROOT/tools/packaging/require" build
  [[ ! -e installed ]]
}
