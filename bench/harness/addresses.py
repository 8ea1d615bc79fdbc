"""Seeded addresses in a binary's functions, from nm."""

import random
from pathlib import Path

from harness.timing import output


def functions(binary: Path) -> list[tuple[int, int, str]]:
    """The start, size and symbol of each."""
    rows = (line.split(maxsplit=3) for line in output(["nm", "-S", binary]).splitlines())
    return [
        (int(row[0], 16), int(row[1], 16), row[3])
        for row in rows
        if len(row) == 4 and row[2] in "tTwW"
    ]


def addresses(binary: Path, count: int, seed: int) -> list[str]:
    """Every byte of code is as likely as any other, so large functions weigh most."""
    spans = sorted({(start, size) for start, size, _ in functions(binary) if size})
    chance = random.Random(seed)
    chosen = chance.choices(spans, weights=[size for _, size in spans], k=count)
    return [hex(start + chance.randrange(size)) for start, size in chosen]
