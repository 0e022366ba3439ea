#!/usr/bin/env bash
# Trains LSTELA, then compares it on fresh signals with N-STELA, the solver that it unrolls.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
readonly count=16384
export LC_NUMERIC=C

show() {
  echo "\$ $*"
  "$@"
}

# Prints the column of that name from a CSV table.
column() {
  awk -F, -v name="$1" 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next } { print $at[name] }'
}

# Prints a label, then the NMSE and the speed of `stela solve OPTION...` as a whole process.
compare() {
  local start=${EPOCHREALTIME/./}
  stela solve test.npz "${@:2}" --quiet -o x_hat.npy
  local microseconds=$((${EPOCHREALTIME/./} - start))
  printf '%-28s %6.1f dB %10d\n' "$1" \
    "$(stela eval x_hat.npy --truth test.npz --format csv | column nmse_db)" \
    $((count * 1000000 / microseconds))
}

show stela gen-dict --rows 250 --cols 500 -o A.npy
show stela train A.npy --method lstela --sparsity 0.1 --snr 20 -o lstela.json
show stela gen-data A.npy --count $count --sparsity 0.1 --snr 20 --precision f32 --seed 1 -o test.npz

# N-STELA gets the median of the λ that suit 256 of the signals best, found outside the timing.
stela solve test.npz --method n-stela --iterations 16 --lambda oracle --shard 0/$((count / 256)) \
  --report search.csv -o search.npz
lambda=$(column lambda <search.csv | sort -g | sed -n 128p)

printf '\n%-28s %9s %10s\n' method NMSE signals/s
compare "LSTELA, 16 layers" --model lstela.json
compare "N-STELA, 16 iterations" --method n-stela --iterations 16 --lambda "$lambda"
compare "auto, with nothing to tune"
