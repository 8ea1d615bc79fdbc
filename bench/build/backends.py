#!/usr/bin/env python3
"""Prints each back end's build time and run time on the kernels, over LLVM's. The back ends take turns in one run."""

import argparse
import os
import subprocess
import tempfile
import tomllib
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from ratios import KERNELS, Bench, Command, Kernel, run, seconds

# The name of each back end that builds, and its C compiler.
COMPILERS = {"LLVM": "", "C, gcc": "gcc", "C, clang": "clang-19"}


def build_time(bench: Bench, source: Path, level: str, index: int, cc: str) -> float:
    """With a cache that knows the compiler, but none of the program's code."""
    flags = [level, "--backend=c" if cc else "--backend=llvm"]
    os.environ["CC"] = cc
    cache = bench.folder / f"bare{level}{index}"
    if not cache.exists():
        run(bench.nurl(bench.write("empty.nu", "@ main → v {}"), *flags), NURL_CACHE_DIR=cache)
    return bench.build_with([cache], bench.nurl(source, *flags, out=f"program{index}"))


def build_times(bench: Bench, source: Path, level: str) -> list[float]:
    sides = enumerate(COMPILERS.values())
    return bench.medians(*(partial(build_time, bench, source, level, *side) for side in sides))


def measure(bench: Bench, kernel: Kernel, interprets: bool) -> list[list[float]]:
    """Seconds to build at -O0, to build at -O2 and to run. The interpreter needs only the front end."""
    source, size = kernel.source("nu"), str(kernel.size)
    quick, optimised = build_times(bench, source, "-O0"), build_times(bench, source, "-O2")
    programs: list[Command] = [[bench.folder / f"program{n}", size] for n in range(len(COMPILERS))]
    checksum = {subprocess.check_output(program) for program in programs}
    if len(checksum) != 1:
        raise SystemExit(f"{kernel.name}: the checksums differ")
    runs = bench.medians(*(partial(seconds, program) for program in programs))
    nurl = bench.binaries / "nurl"
    [front_end] = bench.medians(partial(seconds, [nurl, "check", source]))
    if interprets:
        runs.append(seconds([nurl, "run", "--backend=interp", source, "--", size]) - front_end)
    return [[*quick, front_end], [*optimised, front_end], runs]


def main() -> None:
    table = tomllib.loads((KERNELS / "kernels.toml").read_text("utf-8"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binaries", type=Path, help="the folder of nurl")
    parser.add_argument("--kernels", nargs="+", choices=table, default=table, metavar="NAME")
    parser.add_argument("--rounds", type=int, default=3, help="each time is the median of these")
    parser.add_argument("--no-interp", action="store_true", help="leave out its slow runs")
    arguments = parser.parse_args()
    kernels = [Kernel(name, **table[name]) for name in arguments.kernels]
    names = [*COMPILERS, "interp"]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NURL_CACHE_DIR"] = f"{folder}/cache"
        bench = Bench(arguments.binaries.resolve(), "", kernels, arguments.rounds, Path(folder))
        results = [measure(bench, kernel, not arguments.no_interp) for kernel in kernels]
    for column, title in enumerate(["build, -O0", "build, -O2", "run, -O2"]):
        print(f"\n{title:16}{'LLVM ms':>10}" + "".join(f"{name:>10}" for name in names[1:]))
        rows = [
            [llvm * 1e3, *(time / llvm for time in rest)]
            for llvm, *rest in (result[column] for result in results)
        ]
        means = [geometric_mean(figures) for figures in zip(*rows, strict=True)]
        for name, row in zip([*arguments.kernels, "geometric mean"], [*rows, means], strict=True):
            print(f"{name:16}" + "".join(f"{figure:10.2f}" for figure in row))


if __name__ == "__main__":
    main()
