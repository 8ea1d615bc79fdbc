#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests or the demo.
set -euo pipefail
cd "$(dirname "$0")"

usage() {
  cat <<'USAGE'
usage: ./build.sh [demo | dist | gates | baseline | --no-tests]

  ./build.sh             install what is missing, build, lint, and run every test and gate
  ./build.sh demo        build, then report on the bundled example
  ./build.sh dist        build, then pack a tarball into target/dist
  ./build.sh gates       build, then run the gates of nurl-wb.toml
  ./build.sh baseline    the same, and renew nurl-wb.baseline.json
  ./build.sh --no-tests  stop after the build
USAGE
}

have() { [[ -n $(command -v "$1") ]]; }

# Prints the clang that the toolchain will pick, if it is new enough.
usable_clang() {
  local candidate version
  for candidate in ${CLANG:+"$CLANG"} clang-{40..15} clang; do
    have "$candidate" || continue
    version=$("$candidate" -dumpversion)
    if ((${version%%.*} >= 15)); then
      echo "$candidate"
      return
    fi
  done
  return 1
}

has_clang() { [[ -n $(usable_clang) ]]; }

has_lld() { has_clang && have "$("$(usable_clang)" -print-prog-name=ld.lld)"; }

has_sanitizers() {
  has_clang && [[ -n $(find -L "$("$(usable_clang)" -print-resource-dir)" -name 'libclang_rt.asan*' -print -quit) ]]
}

has_chromium() { have chromium || have chromium-browser; }

has_venv() { have python3 && [[ $(python3 -c 'import ensurepip; print("yes")' 2>&1) == yes ]]; }

# A check, then the package that mends it under apt, dnf, pacman and brew.
TO_RUN=(
  "have cc           : build-essential    gcc          base-devel   gcc"
  "have objcopy      : binutils           binutils     binutils     binutils"
  "has_clang         : clang-19           clang        clang        llvm"
  "has_lld           : lld-19             lld          lld          lld"
  "has_sanitizers    : libclang-rt-19-dev compiler-rt  compiler-rt  llvm"
  "have valgrind     : valgrind           valgrind     valgrind     valgrind"
)
# The tests' oracles and sample programs. They call the LLVM tools by Debian's names.
TO_TEST=(
  "have g++           : g++           gcc-c++    gcc        gcc"
  "have make          : make          make       make       make"
  "have cmake         : cmake         cmake      cmake      cmake"
  "have git           : git           git        git        git"
  "have clang-19      : clang-19      clang19    clang19    llvm@19"
  "have llvm-cov-19   : llvm-19       llvm19     llvm19     llvm@19"
  "have lldb-19       : lldb-19       lldb       lldb       llvm@19"
  "have gdb           : gdb           gdb        gdb        gdb"
  "have xz            : xz-utils      xz         xz         xz"
  "have perl          : perl          perl       perl       perl"
  "have dwz           : dwz           dwz        debugedit  dwz"
  "have genhtml       : lcov          lcov       lcov       lcov"
  "have xmllint       : libxml2-utils libxml2    libxml2    libxml2"
  "have /usr/bin/time : time          time       time       gnu-time"
  "have sqlite3       : sqlite3       sqlite     sqlite     sqlite"
  "have go            : golang-go     golang     go         go"
  "has_chromium       : chromium      chromium   chromium   chromium"
  "have npm           : npm           npm        npm        node"
  "have nvim          : neovim        neovim     neovim     neovim"
  "have luacheck      : lua-check     luacheck   luacheck   luacheck"
  "have shellcheck    : shellcheck    ShellCheck shellcheck shellcheck"
  "have /usr/bin/python3 : python3    python3    python     python"
  "has_venv           : python3-venv  python3    python     python"
)

install_missing() {
  local managers=(apt-get dnf pacman brew) column=0 missing=() row check packages
  while ((column < ${#managers[@]})) && ! have "${managers[column]}"; do column=$((column + 1)); done
  for row in "$@"; do
    read -ra check <<<"${row%%:*}"
    read -ra packages <<<"${row#*:}"
    "${check[@]}" || missing+=("${packages[column]:-${packages[0]}}")
  done
  ((${#missing[@]})) || return 0
  mapfile -t missing < <(printf '%s\n' "${missing[@]}" | sort -u)

  local command
  case ${managers[column]:-} in
    apt-get) command="apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends" ;;
    dnf) command="dnf install -y" ;;
    pacman) command="pacman -S --needed --noconfirm" ;;
    brew) command="brew install" ;;
    *)
      echo "Install these first (Debian's names): ${missing[*]}" >&2
      exit 2
      ;;
  esac
  command+=" ${missing[*]}"
  echo "Installing: ${missing[*]}"
  if ((EUID == 0)) || [[ $command == brew* ]]; then
    sh -c "$command"
  elif have sudo && sudo -v; then
    sudo sh -c "$command"
  else
    printf 'That needs root. Run this as root, then try again:\n\n  %s\n' "$command" >&2
    exit 2
  fi
}

lint() {
  local linters=$target/linters scripts
  cargo fmt --all --check
  "$target/release/nurl" fmt --check .
  cargo clippy --locked --workspace --all-targets -- -D warnings
  find . -name '*.sh' -not -path './target/*' -print0 | xargs -0 shellcheck .ci/run
  luacheck --quiet --std luajit --globals vim --max-line-length 130 -- tests/tools/drive.lua
  if [[ ! -x $linters/bin/mypy ]]; then
    echo "Installing into $linters: ruff mypy, and playwright for its types"
    python3 -m venv "$linters"
    "$linters/bin/pip" install --quiet 'ruff==0.14.*' 'mypy==1.18.*' 'playwright==1.*'
  fi
  mapfile -t scripts < <(find . -name '*.py' -not -path './target/*')
  "$linters/bin/ruff" check --no-cache "${scripts[@]}"
  "$linters/bin/ruff" format --no-cache --check "${scripts[@]}"
  "$linters/bin/mypy" --strict --cache-dir "$linters/cache" "${scripts[@]}"
  if [[ ! -x $linters/node_modules/.bin/tsc ]]; then
    echo "Installing into $linters: biome typescript"
    npm install --silent --prefix "$linters" @biomejs/biome@2.3 typescript@5.9
  fi
  mapfile -t scripts < <(find reports -name '*.js')
  "$linters/node_modules/.bin/biome" lint --error-on-warnings "${scripts[@]}"
  "$linters/node_modules/.bin/tsc" --noEmit --allowJs --checkJs --noImplicitAny --target es2022 --moduleDetection force "${scripts[@]}"
}

check_licences() {
  local prefix=$target/linters/deny
  local -x PATH=$PATH:$prefix/bin
  if ! have cargo-deny; then
    echo "Installing into $prefix: cargo-deny"
    if have micromamba; then
      micromamba create --quiet --yes --prefix "$(realpath -m "$prefix")" --channel conda-forge 'cargo-deny=0.19'
    else
      CARGO_PROFILE_DEV_DEBUG=false cargo install --quiet --locked --debug --root "$prefix" cargo-deny@0.19.0
    fi
  fi
  cargo-deny --locked check licenses sources
}

# With the binaries just built, and a build cache of their own.
gates() {
  mkdir -p target/gates
  PATH=$(realpath "$target/release"):$PATH NURL_CACHE_DIR=$PWD/target/gates/cache \
    nurl-wb gate --html target/gates/report.html --json target/gates/report.json --junit target/gates/report.xml "$@"
}

demo() {
  local example=docs/examples/logstat
  # Status 1 is the report finding the example's leak, as it should.
  "$target/release/nurl-wb" report $example/main.nu --out "$target/demo" -- $example/access.jsonl --leak || (($? == 1))
}

# None of these is timed, so they may share the cores with the tests.
check_release_build() {
  gates
  python3 -m unittest discover --quiet --start-directory bench
  bench/claims.py --binaries "$target/release"
  NURL_CACHE_DIR=$PWD/target/gates/cache demo
  local tarball
  tarball=$(dist/pack.sh "$target")
  dist/try.sh "$tarball"
}

mode=${1:-test}
case $#:$mode in
  0:test | 1:demo | 1:dist | 1:gates | 1:baseline | 1:--no-tests) ;;
  1:-h | 1:--help) usage && exit ;;
  *) usage >&2 && exit 2 ;;
esac
if ! have cargo; then
  echo "Rust is missing. Install 1.95 or newer from https://rustup.rs, then try again." >&2
  exit 2
fi
target=${CARGO_TARGET_DIR:-target}

case $mode in
  test | gates | baseline) install_missing "${TO_RUN[@]}" "${TO_TEST[@]}" ;;
  *) install_missing "${TO_RUN[@]}" ;;
esac
cargo build --locked --release

case $mode in
  --no-tests) echo "BUILD SUCCESS: nurl, nurlc and nurl-wb are in $target/release" ;;
  demo) demo ;;
  dist) dist/pack.sh "$target" ;;
  gates) gates ;;
  baseline) gates --update-baseline ;;
  test)
    lint
    check_licences
    failed=0
    # As a job of its own, which Ctrl-C reaches too.
    exec 3< <(check_release_build >"$target/release-checks.log" 2>&1)
    checking=$!
    cargo test --locked --workspace --no-fail-fast 3<&- || failed=$?
    wait "$checking" || failed=$?
    cat "$target/release-checks.log"
    ((failed == 0)) || exit "$failed"
    echo "BUILD SUCCESS & TESTS PASSED"
    ;;
esac
