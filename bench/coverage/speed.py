#!/usr/bin/env python3
"""Times `nurl-wb coverage report` beside fastcov and grcov.

    speed.py NURL_WB CORPUS [CASE...]

CORPUS holds sources in src/, and in gcc/obj and clang/obj the .gcno and .gcda files of
builds that name them as ../../src/... It is not changed. fastcov, grcov, gcov and GNU time
have to be on PATH.
"""

import argparse
import shutil
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

COPIES = 10
STAMP_OFFSET = 8
SECONDS_PER_CASE = 4


@dataclass(frozen=True)
class Case:
    compiler: str
    layout: str
    output: str
    peer: str
    target: float


CASES = {
    "gcc": Case("gcc", "one", "lcov", "fastcov", 10),
    "gcc-10x": Case("gcc", "builds", "lcov", "fastcov", 10),
    "clang": Case("clang", "one", "lcov", "grcov", 2.5),
    "clang-10x": Case("clang", "builds", "lcov", "grcov", 2.5),
    "ten-runs": Case("clang", "runs", "lcov", "grcov", 2),
    "html": Case("clang", "one", "html", "grcov", 3),
}


def lay_out(corpus: Path, case: Case, scratch: Path) -> list[Path]:
    """Copies the build. Each of ten `builds` gets its own stamps, so none can be shared."""
    (scratch / "src").symlink_to(corpus / "src")
    copies = []
    for number in range(1 if case.layout == "one" else COPIES):
        copy = scratch / "copies" / f"c{number}"
        shutil.copytree(corpus / case.compiler / "obj", copy)
        copies.append(copy)
        for path in copy.rglob("*.gc??") if case.layout == "builds" else []:
            with path.open("r+b") as file:
                file.seek(STAMP_OFFSET)
                file.write(struct.pack("<I", number + 1))
    return copies


def commands(binary: Path, case: Case, copies: list[Path], out: Path) -> list[list[str]]:
    inputs = {"one": ["."], "builds": [".."], "runs": list(map(str, copies))}[case.layout]
    ours = [str(binary), "coverage", "report", *inputs, "--all"]
    ours += [f"--{case.output}", str(out / "ours")]
    if case.peer == "fastcov":
        peer = ["fastcov", "-B", "-n", "-l", "-q", "-d", *inputs]
    else:
        peer = ["grcov", *inputs, "-s", ".", "--branch", "-t", case.output]
        peer += ["--no-demangle"] if case.output == "lcov" else []
    if case.output == "html":
        # grcov writes no page for a source outside its root, so both start from a tracefile.
        tracefile = str(out / "all.info")
        subprocess.run([*ours[:4], "-q", "--lcov", tracefile], cwd=copies[0], check=True)
        root = str((copies[0] / "../../src").resolve())
        ours[3:5] = [tracefile]
        peer[1:4] = [tracefile, "-s", root]
    return [ours, [*peer, "-o", str(out / "peer")]]


def run(command: list[str], folder: Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, capture_output=True, check=True)
    return time.perf_counter() - start


def peak_mib(command: list[str], folder: Path, out: Path) -> float:
    run(["time", "-f", "%M", "-o", str(out / "peak"), *command], folder)
    return int((out / "peak").read_text()) / 1024


def measure(binary: Path, corpus: Path, name: str) -> bool:
    case = CASES[name]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        copies = lay_out(corpus, case, scratch)
        both = commands(binary, case, copies, scratch)
        peaks = [peak_mib(command, copies[0], scratch) for command in both]
        rounds: list[list[float]] = []
        while len(rounds) < 3 or sum(map(sum, rounds)) < SECONDS_PER_CASE:
            rounds.append([run(command, copies[0]) for command in both])
    ours, peer = (statistics.median(times) for times in zip(*rounds, strict=True))
    met = peer / ours >= case.target and peaks[0] < peaks[1]
    print(
        f"{name:10} nurl-wb {ours * 1000:6.1f} ms {peaks[0]:3.0f} MiB   "
        f"{case.peer:7} {peer * 1000:6.0f} ms {peaks[1]:3.0f} MiB   "
        f"{peer / ours:4.1f}x (target {case.target}x){'' if met else '  MISSED'}"
    )
    return met


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("binary", type=lambda text: Path(text).resolve())
    parser.add_argument("corpus", type=lambda text: Path(text).resolve())
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    arguments = parser.parse_args()
    names = arguments.cases or CASES
    met = [measure(arguments.binary, arguments.corpus, name) for name in names]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
