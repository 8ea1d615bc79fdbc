"""The interpreter beside valgrind's memcheck, which makes the same checks, in CPU time."""

from functools import partial
from statistics import geometric_mean

from harness.nurl_programs import KERNELS
from harness.settings import Settings
from harness.tables import Table, ms, times
from harness.timing import CannotMeasure, Command, cpu_seconds, medians, output, run

# Each takes about 20 ms when compiled.
SIZES = {
    "binary_trees": 14,
    "calculator": 2400,
    "collatz": 150000,
    "dijkstra": 9000,
    "fib": 35,
    "matmul": 300,
    "merge_sort": 200000,
    "nbody": 200000,
    "sieve": 600000,
    "word_count": 450000,
}


def interpreter(settings: Settings) -> Table:
    table = Table(["Interpreted", "Compiled", "memcheck", "Ours", "Lead", "After start-up"])
    leads = []
    for kernel in (kernel for kernel in KERNELS if kernel.name in SIZES):
        run(["nurl", kernel.source, "compiled"])
        size, small = str(SIZES[kernel.name]), str(kernel.small)
        memcheck: Command = ["valgrind", "-q", "--leak-check=no", "./compiled"]
        interpreted: Command = ["nurl", "run", "--backend=interp", kernel.source, "--"]
        if output([*interpreted, size]) != output(["./compiled", size]):
            raise CannotMeasure(f"{kernel.name}: the checksums differ")
        commands: list[Command] = [["./compiled", size]]
        commands += [[*tool, each] for each in (size, small) for tool in (memcheck, interpreted)]
        native, theirs, ours, their_start, our_start = medians(
            settings.rounds(1),
            *(partial(cpu_seconds, command) for command in commands),
        )
        leads.append((theirs / ours, (theirs - their_start) / (ours - our_start)))
        table.add(f"`{kernel.name}`", ms(native), ms(theirs), ms(ours), *map(times, leads[-1]))
    means = (times(geometric_mean(column)) for column in zip(*leads, strict=True))
    table.add("Geometric mean", "", "", "", *means)
    return table
