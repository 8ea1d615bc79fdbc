"""Each back end's build time and run time on the kernels, over LLVM's."""

import os
from functools import partial
from statistics import geometric_mean

from harness.nurl_programs import KERNELS, Kernel, bare_cache, build_with, clang
from harness.settings import Settings
from harness.tables import Table, ms, times
from harness.timing import medians, seconds


def build_time(kernel: Kernel, level: str, cc: str) -> float:
    """Through C where there is a C compiler."""
    flags = [level, "--backend=c" if cc else "--backend=llvm"]
    os.environ["CC"] = cc
    return build_with([bare_cache(*flags)], ["nurl", *flags, kernel.source, f"built-{cc}"])


def measure(rounds: int, kernel: Kernel) -> list[list[float]]:
    """Seconds to build at -O0, to build at -O2 and to run. The interpreter needs only the front end."""
    compilers = ["", "gcc", clang()]
    quick, optimised = (
        medians(rounds, *(partial(build_time, kernel, level, cc) for cc in compilers))
        for level in ("-O0", "-O2")
    )
    programs = kernel.runs(*(f"./built-{cc}" for cc in compilers))
    runs = medians(rounds, *(partial(seconds, program) for program in programs))
    [front_end] = medians(rounds, partial(seconds, ["nurl", "check", kernel.source]))
    interpreted = seconds(["nurl", "run", "--backend=interp", kernel.source, "--", programs[0][1]])
    return [[*quick, front_end], [*optimised, front_end], [*runs, interpreted - front_end]]


def back_ends(settings: Settings) -> Table:
    results = [measure(settings.rounds(3), kernel) for kernel in KERNELS]
    table = Table(
        ["Back ends", "LLVM", "C, gcc", "Worst", "C, clang", "Worst", "Interpreter", "Worst"]
    )
    steps = ["Build at `-O0`", "Build at `-O2`", "Run at `-O2`"]
    for step, rows in zip(steps, zip(*results, strict=True), strict=True):
        llvm, *others = zip(*rows, strict=True)
        cells = [ms(geometric_mean(llvm))]
        for other in others:
            ratios = [taken / base for taken, base in zip(other, llvm, strict=True)]
            cells += [times(geometric_mean(ratios)), times(max(ratios))]
        table.add(step, *cells)
    return table
