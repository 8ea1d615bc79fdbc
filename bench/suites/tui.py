"""The interactive workbench's start and keys, beside flamelens."""

import json
import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

from harness.settings import Settings
from harness.tables import Table, mib, ms
from harness.terminal import Terminal, start_up
from harness.timing import Command, run

DOWN, RIGHT, PAGE_DOWN, ESC = "\x1b[B", "\x1b[C", "\x1b[6~", "\x1b"
PROFILE_KEYS = [DOWN, RIGHT, "z", ESC, "/", "f", "1", "\r", "n", ESC, "v", PAGE_DOWN, "v", RIGHT]
PROFILE_KEYS += ["G", "v", PAGE_DOWN, "\r", "n", ESC, "v", "y", "1", "?", ESC]
COVERAGE_KEYS = [DOWN, "s", "s", "/", *"sqlite3.c", "\r", "\r", "n", "n", "G", "N", PAGE_DOWN]
COVERAGE_KEYS += ["/", *"zqx", ESC, ESC, "G", "1", "?", ESC]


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
    saved = folder / "count.json"
    saved.write_text(json.dumps(count, separators=(",", ":")))
    return saved


def fold(saved: Path, folded: Path) -> None:
    profile = json.loads(saved.read_text())["profile"]
    stacks: list[str] = []
    with folded.open("w") as out:
        for parent, frame, weight, _ in profile["nodes"]:
            name = profile["frames"][frame]["function"].replace(";", ",")
            stacks.append(name if parent is None else f"{stacks[parent]};{name}")
            if weight:
                out.write(f"{stacks[-1]} {weight}\n")


def key_cells(command: Command, mark: bytes, keys: Sequence[str]) -> list[str]:
    """Each key counts with the median of three sessions, so every cache starts cold."""
    sessions, idle = [], 0
    for _ in range(3):
        terminal = Terminal(command)
        terminal.frames(mark)
        terminal.settle()
        sessions.append([terminal.press(key)[0] for key in keys])
        idle += terminal.idle_nanoseconds(0.5)
        terminal.close()
    slowest = max(median(answers) for answers in zip(*sessions, strict=True))
    return [ms(slowest, at_most=0.016), ms(idle / 1e9, at_most=0)]


def tui(settings: Settings) -> Table:
    table = Table(["Opened", "First frame", "With the data", "Peak RSS", "Slowest key", "Idle CPU"])
    counts = settings.input("coverage") / "gcc/obj"
    run(["nurl-wb", "coverage", "report", counts, "--json", "coverage.json"])
    profile = make_profile(Path.cwd(), 200_000)
    cases: list[tuple[str, str | Path, bytes, list[str]]] = [
        ("The coverage corpus, from gcc's files", counts, b"Missed", COVERAGE_KEYS),
        ("The same as a saved run", "coverage.json", b"Missed", COVERAGE_KEYS),
        ("A made-up profile of 200,000 nodes", profile, b"all:", PROFILE_KEYS),
    ]
    for name, target, mark, keys in cases:
        command: Command = ["nurl-wb", "tui", target]
        first, full, peak = start_up(command, mark, settings.rounds(5))
        cells = [ms(first, at_most=0.05), ms(full, at_most=0.05), mib(peak)]
        table.add(name, *cells, *key_cells(command, mark, keys))
    fold(profile, Path("stacks"))
    first, full, peak = start_up(["flamelens", "stacks"], b"all", settings.rounds(3))
    table.add("flamelens, on the same stacks", ms(first), ms(full), mib(peak))
    return table
