#!/usr/bin/env python3
"""Times `nurl-wb report` beside the tools it replaces, and `history` and `merge` at two sizes.

    speed.py NURL_WB -- COMMAND...    the report on COMMAND
    speed.py NURL_WB                  the store

gcc, GNU time, heaptrack and valgrind have to be on PATH.
"""

import argparse
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

ROUNDS = 3
STORE_SIZES = (100, 1000)


def seconds(command: list[str], folder: Path, allowed: tuple[int, ...] = (0,)) -> float:
    start = time.perf_counter()
    done = subprocess.run(
        command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    if done.returncode not in allowed:
        raise SystemExit(f"{command} exited with {done.returncode}:\n{done.stderr.decode()}")
    return time.perf_counter() - start


def report(binary: str, command: list[str], folder: Path, rounds: int) -> None:
    """Each peer only records; our time includes symbols, the page and the JSON."""
    lsan = subprocess.check_output(["gcc", "-print-file-name=liblsan.so"], text=True).strip()
    peers = {
        "GNU time": ["time"],
        "LeakSanitizer": ["env", f"LD_PRELOAD={lsan}", "LSAN_OPTIONS=exitcode=0"],
        "heaptrack": ["heaptrack"],
        "callgrind": ["valgrind", "--tool=callgrind"],
    }
    times: dict[str, list[float]] = {name: [] for name in [*peers, "nurl-wb report"]}
    for _ in range(rounds):
        ours = [binary, "report", command[0], "--", *command[1:]]
        times["nurl-wb report"].append(seconds(ours, folder, allowed=(0, 1)))
        for name, prefix in peers.items():
            times[name].append(seconds([*prefix, *command], folder))
    medians = {name: statistics.median(each) for name, each in times.items()}
    for name, median in medians.items():
        print(f"{name:16}{median:8.3f} s")
    ratio = sum(medians[name] for name in peers) / medians["nurl-wb report"]
    print(f"the report is {ratio:.1f}x as fast as the four together")


def store(binary: str, folder: Path) -> None:
    gates = 'memgate = { budget = "1GiB" }\nleakgate = {}\ninstructions = { budget = 10_000_000 }'
    (folder / "nurl-wb.toml").write_text(f'[target.ls]\nprogram = "ls"\n{gates}\n')
    print(f"gate, 3 gates: {seconds([binary, 'gate'], folder):.3f} s")
    (run,) = (folder / ".nurl-wb/runs").glob("*.json")
    print(f"one run: {run.stat().st_size // 1024} KiB")
    for size in STORE_SIZES:
        for number in range(1, size):
            shutil.copy(run, run.with_name(f"0-{number}-gate.json"))
        for arguments in (
            ["history", "--limit", str(size), "--html", "history.html"],
            ["merge", ".nurl-wb", "--junit", "merged.xml"],
        ):
            median = statistics.median(seconds([binary, *arguments], folder) for _ in range(ROUNDS))
            print(f"{arguments[0]}, {size} runs: {median:.3f} s")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("binary", type=Path)
    parser.add_argument("command", nargs="*")
    parser.add_argument("--rounds", type=int, default=ROUNDS, help="of the report and its peers")
    args = parser.parse_args()
    binary = str(args.binary.resolve())
    with tempfile.TemporaryDirectory() as folder:
        if args.command:
            report(binary, args.command, Path(folder), args.rounds)
        else:
            store(binary, Path(folder))


if __name__ == "__main__":
    main()
