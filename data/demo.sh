#!/usr/bin/env bash
# Trains LSTELA, then compares it on fresh signals with N-STELA, the solver that it unrolls.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
readonly count=8192
export LC_NUMERIC=C

show() {
  echo "\$ $*"
  "$@"
}

# Prints a row of the table: the label, then the NMSE and speed of `stela solve OPTION...`.
compare() {
  local start=$EPOCHREALTIME
  stela solve test.npz "${@:2}" -o x_hat.npy
  local end=$EPOCHREALTIME
  stela eval x_hat.npy --truth test.npz --format csv | awk -F, -v label="$1" \
    -v count=$count -v start="$start" -v end="$end" '
      NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
      { printf "%-28s %6.1f dB %10d\n", label, $column["nmse_db"], count / (end - start) }'
}

show stela gen-dict --rows 250 --cols 500 -o A.npy
show stela train A.npy --method lstela --sparsity 0.1 --snr 20 -o lstela.json
show stela gen-data A.npy --count $count --sparsity 0.1 --snr 20 --precision f32 --seed 1 -o test.npz

# N-STELA gets the λ that suits it best, found against the truth outside the timing.
stela solve test.npz --method n-stela --iterations 16 --lambda oracle --shard 0/16 \
  --report search.csv -o search.npz
lambda=$(awk -F, 'NR == 1 { while ($++i != "lambda"); } NR == 2 { print $i }' search.csv)

printf '\n%-28s %9s %10s\n' method NMSE signals/s
compare "LSTELA, 16 layers" --model lstela.json
compare "N-STELA, 16 iterations" --method n-stela --iterations 16 --lambda "$lambda"
compare "auto, with nothing to tune"
