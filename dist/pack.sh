#!/usr/bin/env bash
# pack.sh TARGET_DIR: packs the release build there into TARGET_DIR/dist, and prints the tarball's path.
set -euo pipefail
target=$(realpath "$1")
cd "$(dirname "$0")/.."

version=$("$target/release/nurl" --version)
name=nurl-${version#nurl }-$(rustc --print host-tuple)
root=$target/dist/$name
rm -rf "$root"
install -D -t "$root/bin" "$target"/release/{nurl,nurlc,nurl-wb}
cargo run --quiet --locked --release --package nurl-dist -- "$root/share"
# By name where git knows them, so that nothing built in the examples goes along.
if [[ -e .git ]]; then git ls-files -z docs; else find docs -type f -print0; fi |
  xargs -0 cp --parents -t "$root/share/doc/nurl" README.md CHANGELOG.md LICENSE-*
tar --create --gzip --file "$root.tar.gz" --directory "$target/dist" \
  --sort=name --owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX "$name"
rm -rf "$root"
echo "$root.tar.gz"
