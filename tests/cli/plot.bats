#!/usr/bin/env bats
load helpers

table() {
  cat >table.csv <<'END'
label,snr,sparsity,seed,nmse_db,oracle_nmse_db
first,10,0.1,1,-10,-15
first,10,0.1,2,-12,-15
first,20,0.1,1,-20,-25
second,10,0.1,1,-5,-15
second,20,0.1,1,-9,-25
END
}

# Prints the texts of an SVG file, one on each line; fails unless it is well-formed XML.
texts() {
  py 'import xml.etree.ElementTree as tree
for text in tree.parse(sys.argv[1]).iter("{http://www.w3.org/2000/svg}text"):
    print("".join(text.itertext()).strip())' "$1"
}

# Prints the script that plot would give to gnuplot.
script() {
  mkdir -p echoing
  printf '#!/bin/sh\ncat\n' >echoing/gnuplot
  chmod +x echoing/gnuplot
  PATH=$PWD/echoing:$PATH stela plot "$@"
}

@test "curves have labelled axes and a legend, in every format" {
  table
  for format in svg png pdf; do stela plot table.csv --reference oracle_nmse_db -o "p.$format"; done
  [[ $(head -c 4 p.png) == *PNG && $(head -c 4 p.pdf) == %PDF ]]
  for text in first second oracle "SNR (dB)" "NMSE (dB)"; do texts p.svg | grep -xF "$text"; done
  stela plot <table.csv | grep second
}

@test "seeds are averaged, with their standard error" {
  table
  script table.csv | grep -x -- '10 -11 1'
}

@test "rows that differ in another setting are never averaged" {
  table
  echo first,10,0.2,1,-3,-13 >>table.csv
  script table.csv --x snr --by label | grep -x -- '10 -11 1'
  stela plot table.csv --x snr --by label -o p.svg
  texts p.svg | grep -x 'first, sparsity = 0.2'
}

@test "--where picks rows by number or by text" {
  table
  script table.csv --where label=second --where sparsity=1e-1 >drawn
  [[ $(grep -E '^[0-9]' drawn) == $'10 -5 0\n20 -9 0' ]]
  fails 1 "no row has snr=30; the values are 10, 20" stela plot table.csv --where snr=30
}

@test "an infinite SNR lies beyond the others, and an infinite NMSE is reported" {
  table
  printf '%s\n' first,inf,0.1,1,-60, second,inf,0.1,1,-inf, >>table.csv
  script table.csv 2>notes | grep -x -- '30 -60 0'
  grep "left out 1 row" notes
  stela plot table.csv -o p.svg
  texts p.svg | grep -x ∞
}

@test "labels stay text" {
  # shellcheck disable=SC2016 # nothing may expand these
  local labels=('`touch ran`' "a_b^2 {x} @m 100%s \\n" "it's <b>&1" '";system("touch ran");"' 007)
  py 'import csv
csv.writer(sys.stdout).writerows([["label", "snr", "nmse_db"]] +
    [[label, snr, -snr] for label in sys.argv[1:] for snr in (1, 2)])' "${labels[@]}" >table.csv
  stela plot table.csv --title "${labels[0]}" -o legend.svg
  stela plot table.csv --x label -o ticks.svg
  for label in "${labels[@]}"; do
    texts legend.svg | grep -xF -- "$label"
    texts ticks.svg | grep -xF -- "$label"
  done
  [[ ! -e ran ]]
}

@test "a heat map has a cell for each point and a panel for each method" {
  table
  script table.csv --x snr --y sparsity --z nmse_db | grep -x -- '1 0 -9'
  stela plot table.csv --x snr --y sparsity --z nmse_db -o p.svg
  for text in first second "NMSE (dB)"; do texts p.svg | grep -xF "$text"; done
}

@test "a stem plot shows the chosen signal against its truth" {
  py 'np.savez("r.npz", x=[[1, 0], [0, 0], [0, 3 + 4j]], x_hat=[[1, 0], [0, 0], [0, -4]])'
  [[ $(script r.npz --stem 1 | grep -E '^[0-9]') == $'2 5 0\n2 4 0' ]]
  stela plot r.npz --stem 1 -o p.svg
  for text in truth estimate modulus; do texts p.svg | grep -x "$text"; done
  fails 1 "has 2 signals" stela plot r.npz --stem 2
}

@test "mistakes are named and leave an older picture whole" {
  table
  echo older >p.svg
  fails 1 "no values under snrr" stela plot table.csv --x snrr -o p.svg
  fails 1 "log axis" stela plot table.csv --log-y -o p.svg
  fails 2 "p.jpg" stela plot table.csv -o p.jpg
  fails 2 "needs --stem" stela plot table.csv --truth x.npy
  fails 1 "install it" env PATH=/nowhere "$(command -v stela)" plot table.csv -o p.svg
  [[ $(<p.svg) == older ]]
}
