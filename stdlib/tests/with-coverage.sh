#!/usr/bin/env bash
# Builds the library's test programs and doc examples with --coverage in FOLDER, and runs them, for the coverage gate.
set -euo pipefail
tests=$(realpath "$(dirname "$0")")
mkdir -p "${1:?usage: with-coverage.sh FOLDER}"
cd "$1"

for name in containers system concurrency oracle; do
  nurl --coverage "$tests/$name.nu" "$name"
done
nurl doctest --quiet --coverage --out examples stdlib

programs=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"$programs/containers"
"$programs/system"
"$programs/concurrency"
python3 "$tests/oracle.py" "$programs/oracle"
