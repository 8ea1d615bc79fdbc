#!/usr/bin/env bash
# run.sh SECONDS FOLDER...: fuzzes the coverage readers with libFuzzer, starting from the small
# objects and tracefiles in the folders. A failing input is left in the current folder.
set -euo pipefail
seconds=${1:?usage: run.sh SECONDS FOLDER...}
here=$(dirname "$0")
target=${CARGO_TARGET_DIR:-$here/target}
host=$(rustc --print host-tuple)

# Naming the target keeps these flags away from build scripts.
RUSTFLAGS="-C debug-assertions -C passes=sancov-module -C llvm-args=-sanitizer-coverage-level=4 \
  -C llvm-args=-sanitizer-coverage-inline-8bit-counters -C llvm-args=-sanitizer-coverage-pc-table \
  -C llvm-args=-sanitizer-coverage-trace-compares" \
  cargo build --release --manifest-path "$here/Cargo.toml" --target "$host" --target-dir "$target"

seeds=$(mktemp -d)
trap 'rm -rf "$seeds"' EXIT
while IFS= read -r -d '' file; do
  parts=("$file")
  [[ $file == *.gcda ]] && parts=("${file%da}no" "$file")
  cat "${parts[@]}" > "$(mktemp -p "$seeds")"
done < <(find "${@:2}" \( -name '*.gcda' -o -name '*.info' \) -size -2k -print0)

RAYON_NUM_THREADS=1 "$target/$host/release/readers" "$seeds" -max_total_time="$seconds" \
  -max_len=16384 -timeout=10 -rss_limit_mb=512 -print_final_stats=1
