"""The library's hot paths beside Rust's, as our time over theirs."""

import json
from collections.abc import Callable
from random import Random

from harness.nurl_programs import write
from harness.settings import PROGRAMS, ROOT, Settings
from harness.tables import Table, times
from harness.timing import CannotMeasure, output, run

PEER_TARGET = ROOT / "target/library-peer"
SIZES = (100, 10_000, 1_000_000)
WORKLOADS = {
    "Vec: push, then pop": "vec-push-pop",
    "Vec: indexed update and sum": "vec-index",
    "String: append text and integers": "string-build",
    "String: split, join, replace, count": "string-pieces",
    "HashMap: integer keys": "map-ints",
    "HashMap: String keys": "map-strings",
    "`sort_by` of integers, beside `sort_unstable`": "sort-ints",
    "`sort_by` of Strings": "sort-strings",
}


def record(rng: Random) -> object:
    return {
        "id": rng.randrange(10**9),
        "user": {
            "name": f"user{rng.randrange(999)}",
            "active": rng.random() < 0.5,
            "team": None,
        },
        "tags": rng.sample(["error", "db", "slow", "retry"], 2),
        "took": round(rng.random() * 100, 3),
    }


def point(rng: Random) -> object:
    return [[rng.uniform(-180, 180), rng.uniform(-90, 90)] for _ in range(4)]


def integers(rng: Random) -> object:
    return [rng.randrange(1000) for _ in range(16)]


def prose(rng: Random) -> object:
    return " ".join(rng.choices(["lorem", "ipsum", "dolor", "sit", "amet,", '"é"\n'], k=60))


DOCUMENTS: dict[str, Callable[[Random], object]] = {
    "JSON: log records": record,
    "JSON: arrays of floats": point,
    "JSON: arrays of small integers": integers,
    "JSON: strings with many escapes": prose,
}


def ratio(rounds: int, *args: str) -> float:
    """The programs take turns and time themselves. The fastest run of each counts."""
    programs = ["./ours", str(PEER_TARGET / "release/library-peer")]
    runs = [[output([program, *args]).split() for program in programs] for _ in range(rounds)]
    if len({checksum for turn in runs for checksum, _ in turn}) != 1:
        raise CannotMeasure(f"{args}: the checksums differ: {runs[0]}")
    ours, theirs = (min(int(turn[side][1]) for turn in runs) for side in (0, 1))
    return ours / theirs


def library(settings: Settings) -> Table:
    manifest = PROGRAMS / "library-peer/Cargo.toml"
    run(["cargo", "build", "--release", "--manifest-path", manifest, "--target-dir", PEER_TARGET])
    run(["nurl", PROGRAMS / "library.nu", "ours"])
    table = Table(["Library work", *(f"{size:,} items" for size in SIZES)])
    rounds = settings.rounds(5)
    for name, work in WORKLOADS.items():
        table.add(name, *(times(ratio(rounds, work, str(size)), at_most=1.3) for size in SIZES))
    for name, make in DOCUMENTS.items():
        cells = []
        for items in (size // 10 for size in SIZES):
            rng = Random(1)
            document = write("document.json", json.dumps([make(rng) for _ in range(items)]))
            cells.append(times(ratio(rounds, "json", str(items), str(document)), at_most=1))
        table.add(name, *cells)
    return table
