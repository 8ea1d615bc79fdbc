#!/usr/bin/env bash
# Builds the self-hosted compiler three times over, and fails unless it reaches a fixed point.
set -euo pipefail
shopt -s inherit_errexit

if (($# != 1)) || [[ $1 == -* ]]; then
  echo "usage: [NURL=path] [CLANG=path] compiler/selfhost/bootstrap.sh FOLDER" >&2
  exit 2
fi
top=$(realpath "$(dirname "$0")/../..")
source=$top/compiler/selfhost/main.nu
out=$(realpath -m "$1")
nurl=$(command -v "${NURL:-nurl}") || { echo "There is no ${NURL:-nurl}: put it on PATH, or name it in NURL." >&2 && exit 2; }
nurl=$(realpath -s "$nurl")
CLANG=${CLANG:-$({ echo clang && compgen -c clang-; } | grep -xE 'clang(-[0-9]+)?' | sort -V | tail -n 1 || true)}
export CLANG NURL_CACHE=0 NURL_CACHE_DIR=$out/runtime

# Ceilings on each process's writable memory, in MiB.
readonly SELF_COMPILE_CEILING=64 BUILD_CEILING=4096

# within CEILING STAGE COMMAND...: runs in the stage's folder.
within() {
  (cd "$out/stage$2" && ulimit -d $(($1 * 1024)) && exec "${@:3}") || {
    echo "Stage $2 failed with status $?: ${*:3}" >&2
    exit 1
  }
}

# The previous stage compiles this one. What follows the number goes to clang.
next_stage() {
  within $SELF_COMPILE_CEILING "$1" "../stage$(($1 - 1))/selfhost" "$top" "$source" >"$out/stage$1/selfhost.ll"
  within $BUILD_CEILING "$1" "$CLANG" "${@:2}" -Wno-override-module selfhost.ll "$runtime" -lm -lpthread -o selfhost
}

mkdir -p "$out"/stage{1,2,3}
rm -f "$out/record.txt" "$out"/stage{1,2,3}/selfhost{,.ll}
runtime=$("$nurl" runtime-path)

within $BUILD_CEILING 1 "$nurl" -O0 "$source" selfhost
next_stage 2 -O0
next_stage 3 -O2
if ! cmp "$out"/stage{2,3}/selfhost.ll >&2; then
  echo "There is no fixed point: stages 1 and 2 compile the same source differently." >&2
  exit 1
fi

record=$(
  "$nurl" --version | sed -n 1p
  "$CLANG" --version | sed -n 1p
  cd "$top"
  find compiler/selfhost stdlib -name '*.nu' -print0 | LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum | sed 's/-$/sources/'
  sha256sum <"$runtime" | sed 's/-$/runtime/'
  cd "$out"
  sha256sum stage1/selfhost stage{2,3}/selfhost{.ll,}
)
tee "$out/record.txt" <<<"$record"
echo "Fixed point: the IR of stages 2 and 3 is identical."
