"""`mem` beside heaptrack, `leakgate` beside valgrind, and `memgate` beside GNU time."""

import json
import os
import re
from functools import partial

from harness.settings import PROGRAMS, ROOT, Settings
from harness.tables import Table, judged, ms, times
from harness.timing import Command, medians, output, run, run_for_peak, seconds, under

MEMGATE = "memgate --budget 4GiB"


def workloads() -> dict[str, Command]:
    os.environ.update(PYTHONMALLOC="malloc", PYTHONHASHSEED="0")
    run(["g++", "-O2", "-g", PROGRAMS / "churn.cpp", "-o", "churn"])
    return {
        "C++": ["./churn", "100"],
        "C++, 4 threads": ["./churn", "100", "4"],
        "python3": ["/usr/bin/python3", PROGRAMS / "round_trip.py"],
    }


def race(rounds: int, program: Command, peer: Command, tool: str, target: float) -> list[str]:
    commands = [program, [*peer, *program], under(tool, program)]
    alone, theirs, ours = medians(rounds, *(partial(seconds, each) for each in commands))
    return [ms(alone), ms(theirs), ms(ours), times(theirs / ours, at_least=target)]


def measured(tool: str, program: Command, field: str) -> int:
    return int(json.loads(output(under(f"{tool} --json -", program)))[field])


def heap(settings: Settings) -> Table:
    table = Table(["Heap of", "Alone", "heaptrack", "`mem`", "Lead", "Allocations", "heaptrack's"])
    peer = ["heaptrack", "-o", "trace"]
    for name, program in workloads().items():
        cells = race(settings.rounds(3), program, peer, "mem", 2)
        printed = output(["sh", "-c", '"$@" 2>&1', "sh", *peer, *program])
        [counted] = re.findall(r"^\s*allocations:\s+(\d+)", printed, re.MULTILINE)
        table.add(name, *cells, f"{measured('mem', program, 'allocations'):,}", f"{int(counted):,}")
    return table


def leaks(settings: Settings) -> Table:
    table = Table(["Leaks of", "Alone", "memcheck", "`leakgate`", "Lead"])
    peer = ["valgrind", "--leak-check=full"]
    for name, program in workloads().items():
        table.add(name, *race(settings.rounds(3), program, peer, "leakgate", 10))
    return table


def build_holder() -> None:
    run(["gcc", "-O2", ROOT / "tests/memory/programs/hold.c", "-o", "hold"])


def memgate(settings: Settings) -> Table:
    build_holder()
    commands = [["./hold", "0"], under(MEMGATE, ["./hold", "0"])]
    alone, ours = medians(settings.rounds(200), *(partial(seconds, each) for each in commands))
    table = Table(["Gate", "Adds", "Target"])
    table.add("A passing `memgate`", ms(ours - alone, at_most=0.005), "5 ms")
    return table


def rss(_: Settings) -> Table:
    build_holder()
    table = Table(["Touched", "GNU time", "`memgate`", "`mem`"])
    # A child's peak starts at its parent's, unless the tool takes care.
    ballast = b"x" * (500 << 20)
    for mebibytes in (0, 10, 100, 2048):
        program = ["./hold", str(mebibytes)]
        _seconds, expected = run_for_peak(program)
        slack = max(2**20, expected / 100)
        cells = [f"{expected // 1024:,} KiB"]
        for peak in (measured(tool, program, "peak_rss_bytes") for tool in (MEMGATE, "mem")):
            cells.append(judged(f"{peak // 1024:,} KiB", abs(peak - expected), at_most=slack))
        table.add(f"{mebibytes:,} MiB", *cells)
    del ballast
    return table
