#!/usr/bin/env bash
# Completion for headway. It reads the program's own help, so it knows what that release knows.

_headway() {
  local program=${1/#\~/$HOME} word=$2 previous=$3 at help
  COMPREPLY=()
  for ((at = 1; at < COMP_CWORD; at++)); do
    [[ ${COMP_WORDS[at]} != -- ]] || return 0
  done

  local choices=""
  if ((COMP_CWORD == 1)) || [[ $previous == help ]]; then
    choices="$("$program" --help | sed -n 's/^  \([a-z-]\+\)   *[A-Z].*/\1/p') help --help --version"
  elif [[ $word == -* ]]; then
    help=$("$program" help "${COMP_WORDS[1]}")
    choices="$(sed -n 's/^  \(-[a-zA-Z],\)\?\(--[a-z][a-z-]*\).*/\2/p' <<<"$help") --help"
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

# Where it offers nothing, Bash completes file names.
complete -o default -F _headway headway
