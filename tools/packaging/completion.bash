# Bash completion for stela. Tools and options are read from --help, so they cannot fall behind.
# Where nothing matches, bash completes file names.
_stela() {
  local launcher=$1 word=$2 tool=${COMP_WORDS[1]} choices=
  if ((COMP_CWORD == 1)); then
    choices="$("$launcher" --help | sed -nE 's/^  ([a-z][a-z-]*)  .*/\1/p') --help --version --sweep-mk --cores"
  elif [[ $word == -* ]]; then
    choices=$("$launcher" "$tool" --help 2>/dev/null | grep -E '^ +-' | grep -oE -- '--[a-z][a-z-]*')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _stela stela
