#!/usr/bin/env bash
# try.sh TARBALL: installs it as docs/install.md says, into an empty home, and does the main job from there.
set -euo pipefail
tarball=$(realpath "$1")
HOME=$(mktemp -d)
trap 'rm -rf "$HOME"' EXIT
cd "$HOME"
unset NURL_CACHE_DIR XDG_CACHE_HOME
mkdir .local
tar -xzf "$tarball" --strip-components=1 -C .local
PATH=$HOME/.local/bin:$PATH
share=$HOME/.local/share

# expect TEXT COMMAND...
expect() {
  local printed
  printed=$("${@:2}" 2>&1) || true
  [[ $printed == *"$1"* ]] || { printf 'no "%s" from %s:\n%s\n' "$1" "${*:2}" "$printed" >&2 && exit 1; }
}

complete_word() {
  # shellcheck source=/dev/null
  source "$share/bash-completion/completions/$1"
  local registered
  read -ra registered <<<"$(complete -p "$1")"
  COMP_WORDS=("$@") COMP_CWORD=1
  "${registered[-2]}" "$1" "$2" "$1"
  echo "${COMPREPLY[@]}"
}

expect leakgate complete_word nurl-wb leak
expect doctest complete_word nurl doct
expect --emit complete_word nurlc --em
expect 'fail\-over' cat "$share/man/man1/nurl-wb-perf-compare.1"
expect 'COMMON DEVELOPMENT AND DISTRIBUTION LICENSE' cat "$share/doc/nurl/THIRD-PARTY"

cp -r "$share/doc/nurl/docs/examples/logstat" .
nurl-wb report logstat/main.nu -- logstat/access.jsonl >summary 2>&1 || { cat summary >&2 && exit 1; }
expect '"verdict":"pass"' cat nurl-wb-report/report.json
echo "${tarball##*/} installs and works"
