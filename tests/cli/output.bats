#!/usr/bin/env bats
# What every tool promises about its output, shown with convert.

load helpers

# Starts a conversion to out.npy that waits for its input, and sets $writer to its process.
start_waiting() {
  mkfifo feed
  stela convert feed -o out.npy &
  writer=$!
  exec 7>feed # returns once the tool has opened the input, which it does after the output
}

@test "a signal leaves the older file whole, and nothing else" {
  echo old >out.npy
  for signal in TERM KILL; do
    start_waiting
    kill -s "$signal" "$writer"
    wait "$writer" || true
    exec 7>&-
    rm feed
    [[ $(cat out.npy) == old && $(ls -A) == out.npy ]]
  done
}

@test "a failed write leaves the older file whole" {
  seq 5000 >b.txt
  echo old >out.npz
  fails 1 "cannot write out.npz" bash -c "trap '' XFSZ; ulimit -f 8; stela convert b.txt -o out.npz"
  [[ $(cat out.npz) == old ]]
  fails 1 "No space left" stela convert b.txt -o /dev/full
}

@test "an output that cannot be written is reported before the input is read" {
  fails 1 "cannot write nowhere/out.npy" stela convert missing.csv -o nowhere/out.npy
  mkdir folder
  fails 1 "Is a directory" stela convert missing.csv -o folder
  fails 2 "names no format" stela convert missing.csv -o out.xlsx
  fails 2 "contradicts" stela convert missing.csv -o out.npy --to csv
}

@test "an output that is also an input is refused, under any name" {
  seq 3 >b.csv
  stela convert b=b.csv -o data.npz
  ln -s data.npz link.npz
  fails 1 "also an input" stela convert data.npz:b -o link.npz
  fails 1 "also an input" bash -c 'stela convert -o b.csv <b.csv'
  fails 1 "also an input" bash -c 'stela convert b.csv --to csv >>b.csv'
  seq 3 | cmp - b.csv
}

@test "a symlink is written through, and a file keeps its permissions" {
  seq 2 >b.txt
  mkdir results
  ln -s results/new.csv link.csv
  stela convert b.txt -o link.csv
  chmod 640 results/new.csv
  stela convert b.txt -o link.csv
  [[ -L link.csv && $(cat results/new.csv) == $'1.0\n2.0' && $(stat -c %a results/new.csv) == 640 ]]
}

@test "FIFOs and devices are written directly" {
  seq 2 >b.txt
  mkfifo pipe.csv
  stela convert b.txt -o pipe.csv &
  [[ $(cat pipe.csv) == $'1.0\n2.0' && -p pipe.csv ]]
  {
    echo first
    stela convert b.txt --to csv -o /dev/stdout
    echo last
  } >log
  [[ $(cat log) == $'first\n1.0\n2.0\nlast' ]]
}

@test "a closed pipe ends the tool quietly" {
  seq 400000 >b.txt
  { stela convert b.txt 2>errors || true; } | head -c 1 >/dev/null
  [[ ! -s errors ]]
}

@test "binary is not written to a terminal" {
  [[ -e /dev/pts/ptmx ]] || skip "no pseudo-terminals"
  seq 2 >b.txt
  py 'import os, subprocess
done = subprocess.run(["stela", "convert", "b.txt"], stdout=os.openpty()[1], stderr=subprocess.PIPE)
assert done.returncode == 2 and b"terminal" in done.stderr'
}

@test "a file that is a mount point is replaced" {
  unshare -rm true || skip "no mount namespaces"
  seq 2 >b.txt
  seq 100 >host.csv
  touch mounted.csv
  unshare -rm sh -c 'mount --bind host.csv mounted.csv && stela convert b.txt -o mounted.csv'
  [[ $(cat host.csv) == $'1.0\n2.0' && $(ls -A) == $'b.txt\nhost.csv\nmounted.csv' ]]
}

@test "only a file that replaces another is synced, and before it takes its name" {
  strace -o /dev/null true || skip "no strace"
  export ASAN_OPTIONS=detect_leaks=0 # the search for leaks cannot run under a tracer
  seq 2 >b.txt
  for log in new.log again.log; do
    strace -f -e 'trace=/sync|rename' -o "$log" stela convert b.txt -o out.npy
  done
  [[ $(cat new.log) != *sync* && $(cat again.log) == *fdatasync*rename* ]]
}
