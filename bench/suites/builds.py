"""NURL's build times and run times, beside `clang -O2` on the same programs in C."""

import os
from functools import partial
from itertools import count
from pathlib import Path
from statistics import geometric_mean, median

from harness.nurl_programs import (
    KERNELS,
    bare_cache,
    build_with,
    cache_after,
    clang,
    generated,
)
from harness.settings import ROOT, Settings
from harness.tables import Table, judged, mib, ms, number, times
from harness.timing import Command, medians, run, run_for_peak, seconds

FIRST_BUILD_TARGETS = {"scalar": 0.75, "containers": 1.5}
UNCHANGED_TARGET = 0.1


def small_builds(settings: Settings) -> Table:
    ratios: dict[str, list[list[float]]] = {kind: [] for kind in FIRST_BUILD_TARGETS}
    for kernel in KERNELS:
        build: Command = ["nurl", kernel.source, "ours"]
        others = [cache_after(other.source) for other in KERNELS if other != kernel]
        theirs, *ours = medians(
            settings.rounds(3),
            partial(seconds, kernel.twin_build()),
            partial(build_with, [bare_cache()], build),
            partial(build_with, [bare_cache(), *others], build),
            partial(seconds, build),
        )
        ratios[kernel.kind].append([each / theirs for each in ours])
    table = Table(["Small build", "Mean", "Worst", "Target", "Mean lead"])
    for kind, rows in ratios.items():
        seen = ["after an empty `main`", "after the other kernels", "unchanged"]
        for cache, column in zip(seen, zip(*rows, strict=True), strict=True):
            target = UNCHANGED_TARGET if cache == "unchanged" else FIRST_BUILD_TARGETS[kind]
            mean, worst = geometric_mean(column), times(max(column), at_most=target)
            name = f"{len(rows)} kernels, {kind}: {cache}"
            table.add(name, times(mean), worst, f"{target}x", times(1 / mean))
    return table


def large_builds(settings: Settings) -> Table:
    edits, cores = count(1), len(os.sched_getaffinity(0))

    def build(*edit: str) -> Command:
        return ["nurl", generated(20_000, *edit), "ours"]

    def after_an_edit() -> float:
        taken = seconds(build("--edit", str(next(edits))))
        run(build())
        return taken

    run(["nurl", "--emit-ir", generated(2_000), "module"])
    clangs = [[clang(), "-O2", "-c", "module.ll", "-o", f"{core}.o"] for core in range(cores)]
    whole, split, alone, together = medians(
        settings.rounds(3),
        partial(build_with, [bare_cache()], [*build(), "--split=0"]),
        partial(build_with, [bare_cache()], build()),
        partial(seconds, clangs[0]),
        partial(seconds, *clangs),
    )
    edited = max(after_an_edit() for _ in range(5))
    share = (whole / split) / (cores * alone / together)
    table = Table(["Large build", "Time", "Ratio", "Of", "Target"])
    table.add("Cold, as one module", ms(whole))
    gain = judged(f"{share:.2f}x", share, at_least=0.85)
    table.add("Cold, in parts", ms(split), gain, "the gain of independent clang runs", "0.85x")
    cost = times(edited / split, at_most=0.25)
    table.add("The worst of five one-line edits", ms(edited), cost, "the cold build", "0.25x")
    table.add("Unchanged", ms(seconds(build())))
    return table


def front_end(settings: Settings) -> Table:
    table = Table(["Source to IR", "Lines a second", "Peak RSS"])
    programs: dict[str, Path] = {
        f"{size:,} lines in {shape}": generated(size, *flags)
        for shape, flags in [("modules", []), ("one function", ["--one-function"])]
        for size in (20_000, 200_000)
    }
    programs["The compiler in NURL"] = ROOT / "compiler/selfhost/main.nu"
    for name, main in programs.items():
        lines = sum(file.read_bytes().count(b"\n") for file in main.parent.rglob("*.nu"))
        taken = median(seconds(["nurlc", main]) for _ in range(settings.rounds(7)))
        _, peak = run_for_peak(["nurlc", main])
        table.add(name, number(lines / taken, at_least=250_000), mib(peak))
    return table


def run_time(settings: Settings) -> Table:
    table, ratios = Table(["Kernel", "C", "NURL over C"]), []
    for kernel in KERNELS:
        run(["nurl", kernel.source, "ours"], kernel.twin_build())
        sides = (partial(seconds, side) for side in kernel.runs("./ours", "./twin"))
        ours, theirs = medians(settings.rounds(5), *sides)
        ratios.append(ours / theirs)
        table.add(f"`{kernel.name}`", ms(theirs), times(ratios[-1], at_most=1.2))
    table.add("Geometric mean", "", times(geometric_mean(ratios), at_most=1))
    return table
