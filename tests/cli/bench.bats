#!/usr/bin/env bats
# That the benchmarks still run. No time is judged here.
load helpers

@test "a benchmark job reaches the same NMSE as its peer" {
  SCALE=0.01 RUNS=1 SIMD=native /usr/bin/python3 -B "$ROOT/tests/bench/breadth.py" vamp-64x256 | tee table
  read -r ours theirs < <(sed -nE 's/.*; (-[0-9.]+) dB, peer (-[0-9.]+) .*/\1 \2/p' table)
  below "$ours" -20
  py 'assert abs(float(sys.argv[1]) - float(sys.argv[2])) < 0.5' "$ours" "$theirs"
}

@test "the accuracy table says so when a target is missed" {
  stela gen-dict --rows 20 --cols 200 -o hopeless.npy
  run -1 env MAKEFLAGS='COUNT=8 SIZE=--rows\ 20\ --cols\ 40' \
    /usr/bin/python3 -B "$ROOT/tests/bench/accuracy.py" --work work --dict hopeless.npy auto
  grep -E '\| auto +\| 20 dB .* dB .*\| NO ' <<<"$output"
}
