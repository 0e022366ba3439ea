# Shared by the command-line tests, which start with `load helpers`.
# Each test runs in its own empty folder, with the built `stela` first on PATH.
# shellcheck shell=bash disable=SC2154 # bats sets status and stderr

bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
SHARED=$ROOT/../shared
PATH=${STELA_BIN:-$ROOT/build/bin}:$PATH
export ROOT SHARED PATH

setup() {
  set -o pipefail
  cd "$BATS_TEST_TMPDIR" || return
}

# Skips the test unless the third-party data lies beside the checkout.
need_shared() {
  [[ -d $SHARED/data ]] || skip "no ../shared/data"
}

# py CODE [ARGUMENT...] runs Python with json, sys and NumPy (np) imported.
py() {
  /usr/bin/python3 -c "import json, sys, numpy as np
$1" "${@:2}"
}

# Writes a 30×60 dictionary A.npy, and a bundle data.npz of 40 signals at 30 dB.
small_problem() {
  stela gen-dict --rows 30 --cols 60 -o A.npy
  stela gen-data A.npy --count 40 --nonzeros 3 --snr 30 --seed 1 -o data.npz
}

# fails STATUS TEXT COMMAND... expects that exit status, and one line on stderr that holds TEXT.
fails() {
  run --separate-stderr "${@:3}"
  echo "status $status, stderr: $stderr"
  [[ $status == "$1" && $stderr == *"$2"* && $stderr != *$'\n'* ]]
}

# column NAME prints that column of the CSV on stdin, which has no quoted commas.
column() {
  awk -F, -v name="$1" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i; if (!at) exit 1 }
    NR > 1 { print $at }'
}

# score NAME [ARGUMENT...] prints one column of `stela eval ARGUMENT...`.
score() {
  stela eval --format csv "${@:2}" | column "$1"
}

# below A B succeeds if A and B are numbers and A < B.
below() {
  echo "expecting $1 < $2"
  /usr/bin/python3 -S -c 'import sys; sys.exit(not float(sys.argv[1]) < float(sys.argv[2]))' "$1" "$2"
}
