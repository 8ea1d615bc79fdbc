#!/usr/bin/env python3
"""Times mem beside heaptrack, leakgate beside valgrind, and memgate beside GNU time.

Usage: bench/memory/speed.py NURL_WB [heap] [leaks] [rss]
Each time is the best wall-clock time of runs that take turns with the peer's.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
HOLD = HERE.parent.parent / "tests/memory/programs/hold.c"
ENVIRONMENT = {**os.environ, "PYTHONMALLOC": "malloc", "PYTHONHASHSEED": "0"}

Command = list[str]


def run(command: Command) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        env=ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=True,
    )


def best_seconds(commands: list[Command], rounds: int) -> list[float]:
    def seconds(command: Command) -> float:
        started = time.perf_counter()
        run(command)
        return time.perf_counter() - started

    times = [[seconds(command) for command in commands] for _ in range(rounds)]
    return [min(column) for column in zip(*times, strict=True)]


def under(tool: Command, program: Command) -> Command:
    return [*tool, program[0], "--", *program[1:]]


def workloads() -> dict[str, Command]:
    run(["g++", "-O2", "-g", str(HERE / "churn.cpp"), "-o", "churn"])
    return {
        "C++": ["./churn", "100"],
        "C++, 4 threads": ["./churn", "100", "4"],
        "python3": [sys.executable, str(HERE / "round_trip.py")],
    }


def heap(workbench: str) -> None:
    print("| program | alone | heaptrack | mem | lead | allocations (heaptrack's) |")
    for name, program in workloads().items():
        peer = ["heaptrack", "-o", "trace", *program]
        alone, theirs, ours = best_seconds([program, peer, under([workbench, "mem"], program)], 3)
        counted = re.search(r"allocations:\s+(\d+)", run(peer).stderr)
        assert counted is not None, "heaptrack printed no count"
        profile = json.loads(run(under([workbench, "mem", "--json", "-"], program)).stdout)
        print(
            f"| {name} | {alone:.2f} s | {theirs:.2f} s | {ours:.2f} s | {theirs / ours:.1f}x "
            f"| {profile['allocations']:,} ({int(counted[1]):,}) |"
        )


def leaks(workbench: str) -> None:
    print("| program | alone | valgrind | leakgate | lead |")
    for name, program in workloads().items():
        peer = ["valgrind", "--leak-check=full", *program]
        gate = under([workbench, "leakgate"], program)
        alone, theirs, ours = best_seconds([program, peer, gate], 2)
        print(f"| {name} | {alone:.2f} s | {theirs:.2f} s | {ours:.2f} s | {theirs / ours:.1f}x |")


def rss(workbench: str) -> None:
    run(["gcc", "-O2", str(HOLD), "-o", "hold"])
    gate = [workbench, "memgate", "--budget", "4GiB"]
    alone, ours = best_seconds([["./hold", "0"], under(gate, ["./hold", "0"])], 200)
    print(f"A passing memgate adds {(ours - alone) * 1000:.1f} ms.")
    parent = b"x" * (500 << 20)
    print(f"From a parent of {len(parent) >> 20} MiB:")
    print("| touched | GNU time | memgate | mem |")
    for mebibytes in (0, 10, 100, 2048):
        program = ["./hold", str(mebibytes)]
        peaks = [int(run(["/usr/bin/time", "-f", "%M", *program]).stderr)]
        for tool in (gate, [workbench, "mem"]):
            measured = json.loads(run(under([*tool, "--json", "-"], program)).stdout)
            peaks.append(measured["peak_rss_bytes"] // 1024)
        print(f"| {mebibytes} MiB | " + " | ".join(f"{peak:,} KiB" for peak in peaks) + " |")


def main() -> None:
    parts = {"heap": heap, "leaks": leaks, "rss": rss}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= parts.keys():
        sys.exit(__doc__)
    workbench = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in sys.argv[2:] or parts:
            parts[name](workbench)
            print()


if __name__ == "__main__":
    main()
