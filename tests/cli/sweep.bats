#!/usr/bin/env bats
load helpers

# Writes a Makefile for a tiny sweep, with the arguments as further lines.
makefile() {
  # shellcheck disable=SC2016 # make expands it
  printf '%s\n' 'METHODS = lstela fista' 'SNRS = -5 inf' 'SPARSITIES = 0.1' 'ROWS = 20' 'COLS = 40' \
    'COUNT = 16' 'TRAIN_FLAGS = --layers 2 --steps 2' 'fista.solve = --iterations 5' "$@" \
    'include $(shell stela --sweep-mk)' >Makefile
}

# Runs make, and prints on one line the models and rows that it made.
made() {
  make -s "$@" | sed -nE 's,^sweep/(.*/.*)\.(csv|npz)$,\1,p' | sort | xargs
}

@test "a sweep makes a table and a plot, and a second make does nothing" {
  makefile 'SEEDS = 1 2'
  make -j
  [[ $(column method <results.csv | uniq -c | xargs) == "4 lstela 4 fista" ]]
  [[ $(column snr <results.csv | head -4 | xargs) == "-5 -5 inf inf" ]]
  [[ $(column seed <results.csv | head -2 | xargs) == "1 2" ]]
  grep -q fista results-snr.svg
  make --question
  make clean-sweep
  [[ $(ls -A) == Makefile ]]
}

@test "a changed setting redoes exactly what it affects" {
  makefile 'PLOTS ='
  make -j2
  [[ $(made SNRS='-5 inf 60') == "fista/snr60_p0.1_seed1 lstela/snr60_p0.1_seed1" ]]
  [[ $(made SNRS=60) == "" && $(column snr <results.csv | xargs) == "60 60" ]]
  makefile 'PLOTS =' 'SNRS = 60' 'fista.solve = --iterations 6'
  [[ $(made) == fista/snr60_p0.1_seed1 ]]
  [[ $(made lstela.train='--seed 5') == "lstela/snr60_p0.1_seed1 models/lstela_snr10..40_p0.02..0.12" ]]
}

@test "a sweep that is killed and rerun gives the same figures" {
  makefile 'PLOTS ='
  make && mv results.csv whole.csv && make clean-sweep
  # A launcher that kills make as its third job begins.
  cat >killer <<'END'
echo >>started
[ "$(wc -l <started)" -lt 3 ] || kill -9 0
exec "$@"
END
  run setsid --wait make RUN='sh killer'
  [[ $status != 0 && ! -e results.csv ]]
  [[ $(made) == "fista/snr-5_p0.1_seed1 fista/snrinf_p0.1_seed1 lstela/snrinf_p0.1_seed1" ]]
  cmp whole.csv results.csv
}

@test "networks can be trained for each point, on the user's dictionary" {
  py 'np.savez("mine.npz", D=np.random.default_rng(0).normal(size=(10, 15)))'
  makefile 'METHODS = lstela' 'PER_POINT = lstela' 'SNRS = 10 20' 'DICT = mine.npz:D' 'PLOTS ='
  make
  [[ $(column train_snr <results.csv | xargs) == "10 20" ]]
  [[ $(column dict_cols <results.csv | xargs) == "15 15" ]]
  touch mine.npz
  [[ $(made | wc -w) == 4 ]]
}

@test "a method can be the user's command, which is rerun when its file changes" {
  echo 'import sys, numpy as np; np.save(sys.argv[2], 0.9 * np.load(sys.argv[1])["x"])' >mine.py
  makefile 'METHODS = mine' 'SNRS = 20' 'mine.command = /usr/bin/python3 mine.py' \
    "mine.label = it's \$\$mine"
  make
  [[ $(printf %.1f "$(column nmse_db <results.csv)") == -20.0 ]]
  [[ $(column label <results.csv) == "it's \$mine" && $(column snr <results.csv) == 20 ]]
  echo 'sys.exit(1)' >>mine.py
  run ! make
  [[ -z $(find sweep -name '*.tmp' -o -name '*.csv') ]]
}

@test "jobs share the cores: threads and jobs at once never exceed them" {
  cat >counting <<'END'
mkdir "busy.$$" && sleep 0.1
echo $(($(ls -d busy.* | wc -l) * OMP_NUM_THREADS)) >>load
rmdir "busy.$$" && stela convert "$1:x" -o "$2"
END
  makefile 'METHODS = mine' 'mine.command = sh counting' 'SEEDS = 1 2 3' 'PLOTS ='
  OMP_NUM_THREADS=2 make -j
  [[ $(sort -n load | tail -1) == [12] ]]
}

@test "solvers that need a setting get one" {
  makefile 'METHODS = omp four lasso' 'SNRS = 20' 'four.method = omp' 'four.solve = --nonzeros 4'
  make
  [[ $(column lambda <results.csv | xargs) == oracle ]]
  [[ $(column label <results.csv | paste -sd,) == "omp (told the truth),four,lasso (told the truth)" ]]
  [[ $(column nmse_db <results.csv | uniq | wc -l) == 3 ]]
}

@test "signals that miss the tolerance are counted, not fatal" {
  makefile 'METHODS = fista' 'SNRS = 20' 'fista.solve = --lambda 0.001 --max-iterations 1'
  make
  below 0 "$(column unconverged <results.csv)"
}

@test "VARY adds a column for each variable, and makes each file once" {
  # shellcheck disable=SC2016 # make expands it
  makefile 'SNRS = 20' 'VARY = ROWS LAYERS' 'ROWS = 20 30' 'LAYERS = 2 3' \
    'TRAIN_FLAGS = --layers $(LAYERS) --steps 2'
  [[ $(made -j | wc -w) == 10 ]] # 4 models with their rows, and a row of fista for each size
  [[ $(cd sweep && echo A*.npz) == "A_rows20.npz A_rows30.npz" ]]
  [[ $(column rows <results.csv | xargs) == "20 20 30 30 20 20 30 30" ]]
  [[ $(column dict_rows <results.csv) == "$(column rows <results.csv)" ]]
  [[ $(column layers <results.csv | xargs) == "2 3 2 3 2 3 2 3" ]]
  [[ $(column nmse_db <results.csv | sort -u | wc -l) == 6 ]]
  grep -q 'layers = 3' results-rows.svg
  stela plot results.csv --x rows --to svg | grep 'fista.*, layers = 3' # not averaged as repeats
  make --question
  [[ $(made ROWS=30 LAYERS='3 4') == "lstela/snr20_p0.1_seed1_rows30_layers4 models/"*_rows30_layers4 ]]
  make clean-sweep
  [[ $(ls -A) == Makefile ]]
}

@test "a varied value is text, and takes the place of eval's column of its name" {
  # shellcheck disable=SC2016 # make expands it
  makefile 'METHODS = fista' 'SNRS = 20' 'PLOTS =' 'VARY = LAMBDA EXTRA' 'LAMBDA = 0.1 0.2,0.1' \
    'EXTRA = --nonneg' 'fista.solve = --lambda $(LAMBDA) $(EXTRA)' 'fista.label = a,"b"'
  make
  py 'import csv
header, *rows = csv.reader(open("results.csv"))
assert header.count("lambda") == 1
picked = [[row[header.index(name)] for name in ("label", "lambda", "extra")] for row in rows]
assert picked == [[sys.argv[1], lam, sys.argv[2]] for lam in ("0.1", "0.2,0.1", "0.2,0.1")], picked' \
    'a,"b"' "'--nonneg"
  run ! make VARY=PRECISION PRECISION=f32
  [[ $output == *"rename the variable"* ]]
  run ! make VARY=LAMDA
  [[ $output == *"VARY names LAMDA, which has no values"* ]]
}

@test "file names stay text" {
  makefile 'SNRS = 10 20' 'TRAIN_FLAGS = --layers 2 --steps 1'
  # shellcheck disable=SC2016 # nothing may expand these
  for name in "A(2)'s&b" k=1 'my A;`touch ran`#[1]%:x'; do
    stela gen-dict --rows 10 --cols 20 -o "$name.npy"
    settings=("DICT=$name.npy" "RESULTS=$name.csv" "SWEEP_DIR=$name")
    make "${settings[@]}"
    [[ $(column dict_rows <"$name.csv" | xargs) == "10 10 10 10" && -s $name-snr.svg ]]
    make --question "${settings[@]}"
    touch "$name.npy"
    run -1 make --question "${settings[@]}"
    make clean-sweep "${settings[@]}"
    rm "$name.npy"
    [[ $(ls -A) == Makefile ]]
  done
}

@test "a name that ends in a parenthesis is a file, and no member of an archive" {
  makefile 'METHODS = omp' 'DICT = A (2)'
  stela gen-dict --rows 10 --cols 20 --to npy >'A (2)'
  make
  [[ $(column dict_rows <results.csv | xargs) == "10 10" ]]
  make --question
  touch 'A (2)'
  run -1 make --question
  make clean-sweep
  [[ $(ls -A) == $'A (2)\nMakefile' ]]
}

@test "a sweep takes an operator, and remakes it when its mask changes" {
  py 'np.save("mask.npy", np.random.default_rng(0).random(64) < 0.5)'
  makefile 'METHODS = auto lasso' 'SNRS = 30' 'DICT_FLAGS = --kind dct --mask mask.npy'
  make
  [[ $(column dict_cols <results.csv | xargs) == "64 64" ]]
  stela convert sweep/A.npz -o matrix.npy
  make DICT=matrix.npy SWEEP_DIR=dense RESULTS=dense.csv
  py 'nmse = np.array(sys.argv[1].split(), float).reshape(2, 2)
assert (nmse < -10).all() and np.allclose(*nmse, atol=0.5), nmse' \
    "$(column nmse_db <results.csv && column nmse_db <dense.csv)"
  touch mask.npy
  [[ $(made | wc -w) == 2 ]]
}

@test "a sweep takes --joint, and a count of nonzeros" {
  # shellcheck disable=SC2016 # make expands it
  makefile 'METHODS = mcmc omp lasso lstela' 'SNRS = 20' 'VARY = JOINT' 'JOINT = 1 8' \
    'DATA_FLAGS = --joint $(JOINT) --nonzeros 7'
  make -j
  [[ $(column joint <results.csv | xargs) == "1 8 1 8 1 8 1 8" && -s results-joint.svg ]]
  [[ $(column nonzeros <results.csv | uniq) == 7 ]]
  column nmse_db <results.csv | head -6 | paste - - | while read -r alone tied; do below "$tied" "$alone"; done
}

@test "a network that fails in training is recorded and marked" {
  # A launcher whose train reports failure, after writing the model.
  cat >failing <<'END'
#!/bin/sh
stela "$@" && [ "$1" != train ] || exit 3
END
  chmod +x failing
  makefile 'METHODS = lstela auto' 'SNRS = 20' "STELA = $PWD/failing"
  make
  [[ $(column label <results.csv | paste -sd,) == "lstela (failed in training),auto" ]]
  below "$(column nmse_db <results.csv | head -1)" 10
}
