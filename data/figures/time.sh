#!/usr/bin/env bash
# usage: time.sh DICTIONARY COUNT MODELS ATOMS
# Prints a CSV table of each method's NMSE and its time per signal as a whole process, at 20 dB.
set -euo pipefail
dict=$1 count=$2 models=$3 atoms=$4
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export LC_NUMERIC=C

# measure LABEL OPTION...
measure() {
  local start=${EPOCHREALTIME/./}
  stela solve "$work/test.npz" "${@:2}" --quiet -o "$work/x_hat.npy"
  local elapsed=$((${EPOCHREALTIME/./} - start))
  stela eval "$work/x_hat.npy" --truth "$work/test.npz" --label "$1" --format csv |
    sed "1s/^/microseconds,/; 2s/^/$((1000 * elapsed / count))e-3,/"
}

stela gen-data "$dict" --count "$count" --sparsity 0.1 --snr 20 --precision f32 --seed 1 \
  -o "$work/test.npz"
measure auto
for network in lstela l-lstela lamp hyperlista alista lista-cpss; do
  measure $network --model "$models/${network}_snr20_p0.1.npz"
done
measure omp --method omp --nonzeros "$atoms"
lambda=0.035 # near the best for the LASSO at 250×500
measure lasso --lambda $lambda
for solver in n-stela fista; do
  for iterations in 8 16 32 64 128; do
    measure $solver --method $solver --lambda $lambda --iterations $iterations
  done
done
