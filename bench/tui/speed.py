#!/usr/bin/env python3
"""Times the interactive workbench on a pseudo-terminal of 160 by 50.

    speed.py NURL_WB [--nodes N]        a made-up profile of that many nodes
    speed.py NURL_WB --run FILE         a saved `perf count`
    speed.py NURL_WB --coverage DIR     a folder of .gcda files, and the run saved from it

With `--peer FLAMELENS`, that program opens the same stacks, folded.
A time runs from the start, or the key, to the last byte of a frame.
"""

import argparse
import fcntl
import json
import os
import pty
import random
import select
import signal
import statistics
import struct
import subprocess
import tempfile
import termios
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

ROUNDS = 5
COLUMNS, ROWS = 160, 50
QUIET_SECONDS = 0.15
# ratatui ends every frame by hiding or showing the cursor.
FRAME_ENDS = (b"\x1b[?25l", b"\x1b[?25h")
DOWN, RIGHT, PAGE_DOWN, ESC = "\x1b[B", "\x1b[C", "\x1b[6~", "\x1b"
PROFILE_KEYS = [DOWN, RIGHT, "z", ESC, "/", "f", "1", "\r", "n", ESC, "v", PAGE_DOWN, "v", RIGHT]
PROFILE_KEYS += ["G", "v", PAGE_DOWN, "\r", "n", ESC, "v", "y", "1", "?", ESC]
COVERAGE_KEYS = [DOWN, "s", "s", "/", *"sqlite3.c", "\r", "\r", "n", "n", "G", "N", PAGE_DOWN]
COVERAGE_KEYS += ["/", *"zqx", ESC, ESC, "G", "1", "?", ESC]


class Terminal:
    def __init__(self, command: Sequence[str], folder: Path) -> None:
        self.since = time.perf_counter()
        self.pid, self.fd = pty.fork()
        if self.pid == 0:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("HHHH", ROWS, COLUMNS, 0, 0))
            os.chdir(folder)
            os.execve(command[0], list(command), {**os.environ, "TERM": "xterm-256color"})

    def frames(self, until: bytes = b"", quiet: float = QUIET_SECONDS) -> tuple[float, float]:
        """Milliseconds to the first frame, and to the one with `until` or else the last."""
        seen = b""
        ends: list[float] = []
        while select.select([self.fd], [], [], quiet if ends and not until else 60)[0]:
            chunk = os.read(self.fd, 1 << 16)
            seen += chunk
            if any(end in chunk for end in FRAME_ENDS):
                ends.append(1e3 * (time.perf_counter() - self.since))
                if until and any(end in seen.partition(until)[2] for end in FRAME_ENDS):
                    break
        if not ends or until not in seen:
            raise SystemExit(f"no frame with {until!r} in {seen[-400:]!r}")
        return ends[0], ends[-1]

    def settle(self) -> None:
        while select.select([self.fd], [], [], QUIET_SECONDS)[0]:
            os.read(self.fd, 1 << 16)

    def press(self, key: str) -> tuple[float, float]:
        self.since = time.perf_counter()
        os.write(self.fd, key.encode())
        return self.frames()

    def idle_nanoseconds(self, seconds: float) -> int:
        def used() -> int:
            threads = Path(f"/proc/{self.pid}/task").glob("*/schedstat")
            return sum(int(thread.read_text().split()[0]) for thread in threads)

        before = used()
        time.sleep(seconds)
        return used() - before

    def close(self) -> float:
        """Returns the peak RSS in MiB."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        os.kill(self.pid, signal.SIGKILL)
        os.waitpid(self.pid, 0)
        os.close(self.fd)
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def make_profile(folder: Path, size: int) -> Path:
    """A function for every 40 nodes, five lines in each, and 25 functions to a file."""
    chance = random.Random(9)
    frames: list[dict[str, Any]] = []
    for function in range(size // 40):
        file = folder / f"module{function // 25}.c"
        if function % 25 == 0:
            file.write_text("    total += step(items[index], 42); // one more\n" * 500)
        for line in range(5):
            where = {"file": str(file), "line": 1 + function % 25 * 20 + line * 3}
            frames.append({"function": f"shop::f{function}", **where, "module": "/bin/shop"})
    nodes: list[list[Any]] = [[None, 0, 1, 1]]
    for index in range(1, size):
        parent = max(0, index - 1 - int(chance.random() ** 3 * index))
        weight = int(100 * chance.paretovariate(1.2))
        nodes.append([parent, chance.randrange(len(frames)), weight, chance.randrange(1000)])
    by_frame: Counter[int] = Counter()
    for _, frame, weight, _ in nodes:
        by_frame[frame] += weight
    lines, functions = [], {}
    for frame, weight in by_frame.most_common():
        name, file, line = (frames[frame][key] for key in ("function", "file", "line"))
        lines.append({"file": file, "line": line, "self": weight, "total": weight})
        functions[name] = {"name": name, "calls": 1, **lines[-1]}
    count = {"format": 1, "kind": "count", "target": "shop", "counter": "exact"}
    count |= {"instructions": by_frame.total(), "environment_bytes": 0, "notes": [], "programs": []}
    count |= {"functions": list(functions.values()), "lines": lines}
    count["profile"] = {"unit": "instructions", "frames": frames, "nodes": nodes}
    run = folder / "count.json"
    run.write_text(json.dumps(count, separators=(",", ":")))
    return run


def fold(run: Path, folded: Path) -> None:
    profile = json.loads(run.read_text())["profile"]
    stacks: list[str] = []
    with folded.open("w") as out:
        for parent, frame, weight, _ in profile["nodes"]:
            name = profile["frames"][frame]["function"].replace(";", ",")
            stacks.append(name if parent is None else f"{stacks[parent]};{name}")
            if weight:
                out.write(f"{stacks[-1]} {weight}\n")


def time_start(title: str, command: Sequence[str], folder: Path, mark: bytes) -> float:
    rounds = []
    for _ in range(ROUNDS):
        terminal = Terminal(command, folder)
        rounds.append((*terminal.frames(mark), terminal.close()))
    first, full, memory = (statistics.median(column) for column in zip(*rounds, strict=True))
    print(f"{title}: first frame {first:.1f} ms, with the data {full:.1f} ms, {memory:.0f} MiB")
    return float(full)


def time_keys(command: Sequence[str], folder: Path, mark: bytes, keys: Sequence[str]) -> None:
    """Each key counts with the median of three sessions, so every cache starts cold."""
    sessions, idle = [], 0
    for _ in range(3):
        terminal = Terminal(command, folder)
        terminal.frames(mark)
        terminal.settle()
        sessions.append([terminal.press(key) for key in keys])
        idle += terminal.idle_nanoseconds(0.5)
        terminal.close()
    for column, title in enumerate(["answered", "complete"]):
        times = [statistics.median(run[at][column] for run in sessions) for at in range(len(keys))]
        slowest = sorted(range(len(keys)), key=lambda at: -times[at])[:3]  # noqa: B023
        worst = ", ".join(f"{times[at]:.1f} ms for key {at + 1} ({keys[at]!r})" for at in slowest)
        print(f"  a key {title}: median {statistics.median(times):.1f} ms; {worst}")
    print(f"  CPU time in 1.5 s of idling: {idle} ns")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--nodes", type=int, default=200_000)
    parser.add_argument("--run", type=Path)
    parser.add_argument("--coverage", type=Path)
    parser.add_argument("--peer", type=Path)
    parser.add_argument("--no-keys", action="store_true")
    args = parser.parse_args()
    binary = str(args.binary.resolve())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if args.coverage:
            run, mark, keys = folder / "coverage.json", b"Missed", COVERAGE_KEYS
            counts = str(args.coverage.resolve())
            report = [binary, "coverage", "report", counts, "--json", str(run)]
            subprocess.run(report, cwd=folder, check=True, capture_output=True)
            time_start("the .gcda files", [binary, "tui", counts], folder, mark)
        else:
            run = args.run.resolve() if args.run else make_profile(folder, args.nodes)
            mark, keys = b"all:", PROFILE_KEYS
        command = [binary, "tui", str(run)]
        ours = time_start(f"a run of {run.stat().st_size / 2**20:.1f} MiB", command, folder, mark)
        if not args.no_keys:
            time_keys(command, folder, mark, keys)
        if args.peer:
            fold(run, folder / "stacks")
            theirs = time_start("the peer", [str(args.peer.resolve()), "stacks"], folder, b"all")
            print(f"  nurl-wb shows the data {theirs / ours:.1f} times as fast")


if __name__ == "__main__":
    main()
