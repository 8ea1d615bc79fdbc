name: ci
on: [push, pull_request]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    container:
      # The baseline's counts are those of Debian 12's C library and clang, and of this Rust.
      image: rust:1.95-bookworm
      # The workbench traces programs and fixes their addresses.
      options: --init --cap-add SYS_PTRACE --cap-add PERFMON --security-opt seccomp=unconfined
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: rustup component add clippy rustfmt
      - name: Lint, test, bootstrap and gate
        run: .ci/run
      - name: Keep the reports
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: gates
          path: |
            target/gates/report.*
            target/gates/bootstrap/record.txt
      - name: Check that the packaged crates build
        run: cargo package --locked --workspace
