#!/usr/bin/env bats
# Long pipes, and damage on the way.

load helpers

long_bundle() {
  stela gen-dict --rows 20 --cols 400 | stela gen-data --count "$1" --nonzeros 1 --seed 1
}

@test "the memory that a pipe takes does not grow with its length" {
  peak() {
    long_bundle "$1" | py 'import os, subprocess
tool = subprocess.Popen(["stela", "convert", "-o", "/dev/null", "--", "-:b"])
_, status, usage = os.wait4(tool.pid, 0)
assert status == 0
print(usage.ru_maxrss // 1024)'
  }
  below "$(peak 40000)" "$(($(peak 8000) + 20))" # 108 MB more data
}

@test "a long pipe leaves nothing in TMPDIR, and says so when that is full" {
  mkdir scratch
  long_bundle 6000 >data.npz
  export TMPDIR=$PWD/scratch
  stela convert < <(cat data.npz) | cmp - data.npz
  fails 1 "set TMPDIR to a folder with more room" \
    bash -c "trap '' XFSZ; ulimit -f 100; stela info < <(cat data.npz 2>/dev/null)"
  [[ -z $(ls -A scratch) ]]
  fails 1 "cut short" stela solve -o result.npz < <(head -c 18000000 data.npz)
  [[ ! -e result.npz ]]
}

@test "a shard refuses a bundle that is damaged in another shard's signals" {
  stela gen-dict --rows 30 --cols 60 | stela gen-data --count 400 --nonzeros 3 --seed 1 -o data.npz
  for name in b x; do
    py 'whole = bytearray(open("data.npz", "rb").read())
whole[whole.index(np.load("data.npz")[sys.argv[1]][:, 300].tobytes())] ^= 1
open("damaged.npz", "wb").write(whole)' "$name"
    fails 1 "damaged" stela solve damaged.npz --method omp --nonzeros 3 --shard 0/2 -o part.npz
  done
}
