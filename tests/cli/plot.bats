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
  stela plot "$@" --script -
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
  local labels=('`touch ran`' "a_b^2 {x} @m 100%s \\n" "it's <b>&1" '";system("touch ran");"' 007 x-4 "'a''#\\")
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

@test "a picture for print has the size and the font that were asked for" {
  table
  stela plot table.csv --size 3.5x2.5in --font-size 9 -o p.png
  stela plot table.csv --size 88.9x63.5mm --font-size 9 -o p.svg
  py 'import struct
assert struct.unpack(">II", open("p.png", "rb").read()[16:24]) == (1050, 750)'
  grep 'width="336" height="240"' p.svg # at 96 to the inch, where 9 points are 12
  [[ $(grep -o 'font-size="[0-9.]*"' p.svg | sort -u) == 'font-size="12.00"' ]]
  fails 1 "do not fit" stela plot table.csv --size 1x0.5in -o p.svg
  fails 2 "such as 3.5x2.5in" stela plot table.csv --size 3.5x2.5 -o p.svg
  fails 2 "is for pictures" stela plot table.csv --size 3.5x2.5in
}

# Fails if a text of the SVG file leaves the page or touches another, at 0.58 em a character.
apart() {
  py 'import itertools, re, xml.etree.ElementTree as tree
root = tree.parse(sys.argv[1]).getroot()
boxes = []
for group in root.iter("{http://www.w3.org/2000/svg}g"):
    place = re.match(r"translate\((.*),(.*?)\)(.*)", group.get("transform", ""))
    text = "".join(group.itertext()).strip()
    if not place or not text: continue
    x, y, em = float(place[1]), float(place[2]), float(group.get("font-size"))
    size = 0.58 * em * len(text)
    start = -size * {"start": 0, "middle": 0.5, "end": 1}[group.get("text-anchor")]
    boxes.append((x - 0.8 * em, x + 0.2 * em, y - start - size, y - start, text) if place[3] else
                 (x + start, x + start + size, y - 0.8 * em, y + 0.2 * em, text))
assert len(boxes) > 8
for box in boxes:
    assert min(box[:4]) >= 0 and box[1] <= float(root.get("width")) and box[3] <= float(root.get("height")), box
for a, b in itertools.combinations(boxes, 2):
    assert a[1] <= b[0] or b[1] <= a[0] or a[3] <= b[2] or b[3] <= a[2], (a, b)' "$1"
}

@test "no words overlap in a small picture" {
  echo label,snr,sparsity,nmse_db >table.csv
  for label in lamp 'omp (told the truth)' auto; do for snr in {0..12}; do for p in 0.025 0.05 0.1 0.2; do
    echo "$label,$((snr * 5)),$p,-$((snr * ${#label} + 100)).5"
  done; done; done >>table.csv
  for options in '--panel sparsity' '--panel sparsity --legend above --title A-title' \
    '--where sparsity=0.1 --legend bottom-left' '--y sparsity --z nmse_db'; do
    # shellcheck disable=SC2086 # several options
    stela plot table.csv --x snr $options --size 3.5x2.5in --font-size 8 -o p.svg
    apart p.svg
  done
}

@test "--x-range sets the x axis, and y fits what is in view" {
  table
  script table.csv --x-range 15:25 >drawn
  grep -x 'set xrange \[15:25\]' drawn
  grep -x 'set yrange \[-20.44:-8.56\]' drawn
  fails 2 "must lie above 0" stela plot table.csv --x-range 0:1 --log-x
}

@test "a script draws the same picture by itself, whatever its name" {
  table
  stela plot table.csv --script p.gp -o "|touch ran'.svg"
  mv ./*.svg first
  gnuplot p.gp
  cmp first ./*.svg
  stela plot table.csv --script alone.gp
  [[ ! -e alone.pdf ]]
  gnuplot alone.gp
  [[ $(head -c 4 alone.pdf) == %PDF && ! -e ran ]]
}

@test "a spectrum is the mean power of a group against its angles" {
  py 'np.savez("r.npz", x=[[0, 0], [10, 10j], [0, 0]], x_hat=[[0, 0], [10, -10], [1, 1j]])'
  script r.npz --spectrum --angles=-10:5:0 | awk '/^-?[0-9]/ { printf "%d %.0f, ", $1, $2 + 100 }' >drawn
  [[ $(<drawn) == "-10 80, -5 120, 0 100, -5 120, " ]]
  fails 2 "give --angles" stela plot r.npz --spectrum
  fails 2 "for the 3 entries" stela plot r.npz --spectrum --angles 0:1:3
  stela gen-dict --kind steering --rows 4 --angles=-20:20:20 | stela gen-data --count 4 --joint 2 --nonzeros 1 |
    stela solve --lambda 0.1 -o joint.npz
  [[ $(script joint.npz --spectrum --signal 1 | awk '/^-?[0-9]/ { printf "%s ", $1 }') == "-20 0 20 "* ]]
  fails 1 "has 2 groups" stela plot joint.npz --spectrum --signal 2
  stela gen-dict --kind steering --rows 4 --cols 4 -o A.npz
  stela gen-data A.npz --count 2 --nonzeros 1 | stela solve --lambda 0.1 -o steered.npz
  [[ $(script steered.npz --spectrum | awk '/^-?[0-9]/ { printf "%.0f ", $1 }') == "-90 -30 0 30 "* ]]
}

@test "an image keeps its rows and columns, and a batch gives the one asked for" {
  py 'image = np.arange(6.).reshape(2, 3)
np.save("one.npy", image); np.save("batch.npy", np.stack([0 * image, image], axis=-1))'
  [[ $(script --image one.npy | grep '^[0-9]' | paste -sd,) == "0 0 0,1 0 1,2 0 2,0 1 3,1 1 4,2 1 5" ]]
  cmp <(script --image one.npy) <(script --image batch.npy --signal 1)
  stela plot --image one.npy --truth one.npy -o p.svg
  for text in truth estimate; do texts p.svg | grep -x "$text"; done
  stela plot --image one.npy | grep @
  py 'np.save("row.npy", [[1, 2, 3]])'
  stela plot --image row.npy --to svg | grep -E "<polygon.*rgb\(12[78], 12[78], 12[78]\)"
  stela gen-dict --kind identity --shape 4x6 | stela gen-data --count 2 --snr 30 | stela solve --lambda 0.1 -o bundle.npz
  [[ $(script --image bundle.npz --signal 1 | grep -c '^[0-9]') == 48 ]]
  fails 1 "has 2 images" stela plot --image batch.npy --signal 2
}
