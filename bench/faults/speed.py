#!/usr/bin/env python3
"""Times `symbolize` beside llvm-symbolizer, binutils and the addr2line crate's command.

    speed.py NURL_WB BINARY --crate PATH    # PATH: cargo install addr2line --features bin

Every tool prints functions, inlined frames and lines, demangled, into a file. The tools take
turns, each turn on fresh addresses, and each figure is the median of its turns.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from sample import addresses

JOBS = {1: 21, 30: 11, 100_000: 3}  # addresses: turns
OURS = "nurl-wb"


def timed(command: list[str | Path], listing: Path) -> float:
    with listing.open() as source, listing.with_suffix(".out").open("w") as sink:
        start = time.perf_counter()
        subprocess.run(command, stdin=source, stdout=sink, check=True)
        return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nurl_wb", type=Path)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--crate", type=Path, required=True)
    parser.add_argument("--llvm", default="llvm-symbolizer-19")
    parser.add_argument("--counts", type=int, nargs="+", default=list(JOBS))
    args = parser.parse_args()
    tools: dict[str, list[str | Path]] = {
        OURS: [args.nurl_wb, "symbolize", "--format", "addr2line", "--exe", args.binary],
        "addr2line crate": [args.crate, "-afiC", "-e", args.binary],
        "llvm-symbolizer": [args.llvm, "-a", "-e", args.binary],
        "binutils": ["addr2line", "-afiC", "-e", args.binary],
    }
    print(f"{args.binary}, on {len(os.sched_getaffinity(0))} cores")
    print(f"| addresses | {' | '.join(tools)} | against the fastest |")
    print("|---" * (len(tools) + 2) + "|")
    with tempfile.TemporaryDirectory() as folder:
        listing = Path(folder, "addresses")
        for count in args.counts:
            turns = JOBS.get(count, 1)
            sample = addresses(args.binary, count * turns, seed=count)
            times: dict[str, list[float]] = {name: [] for name in tools}
            for turn in range(turns):
                listing.write_text("\n".join(sample[turn::turns]) + "\n")
                for name, command in tools.items():
                    times[name].append(timed(command, listing))
            medians = {name: statistics.median(each) for name, each in times.items()}
            cells = " | ".join(f"{seconds * 1000:,.1f} ms" for seconds in medians.values())
            own = medians.pop(OURS)
            print(f"| {count:,} | {cells} | {min(medians.values()) / own:.1f}x |", flush=True)


if __name__ == "__main__":
    main()
