#!/usr/bin/env bats
load helpers

# Installs what has been built into ./staged/opt/stela.
stage() {
  DESTDIR=$PWD/staged cmake --install "$(dirname "$(command -v stela)")/.." --prefix /opt/stela >/dev/null
}

@test "an installed tree works after it is moved" {
  stage
  mv staged/opt/stela moved
  [[ $(ls moved/bin) == stela && -s moved/share/man/man1/stela-solve.1 ]]
  PATH=$PWD/moved/bin:/usr/bin:/bin
  [[ $(stela --sweep-mk) == "$(realpath moved)/share/stela/sweep.mk" ]]
  make -f "$(stela --sweep-mk)" ROWS=20 COLS=40 COUNT=8 SNRS='20 40'
  [[ $(wc -l <results.csv) == 3 && -s results-snr.svg ]]
  grep -F "$(realpath moved)/bin/stela' solve" sweep/auto/*.sh
}

@test "make uninstall removes what was installed, and nothing else" {
  stage
  touch staged/opt/stela/bin/other staged/opt/stela/share/man/man1/other.1
  make -C "$ROOT" uninstall DESTDIR="$PWD/staged" PREFIX=/opt/stela
  [[ $(find staged -type f -printf '%f\n' | sort | xargs) == "other other.1" ]]
}
